"""A student at their page and console, over the real sockets."""

from oz_jupyter.features.registry import FEATURES
from oz_jupyter.features.training.messages import Enlist
from oz_jupyter.features.training.service.scenario_files import SHIPPED, read_scenario
from tests.wire import Wire

FAST = 10_000


class Trainee:
    def __init__(self, link):
        self.link, self.page = link, Wire.of(link)
        self.desk, self.session, self.heard = None, None, []

    def station(self, wanted=lambda station: True):
        self.page.catch_up()
        latest = next(frame for frame in reversed(self.page.frames) if frame["type"] == "station")
        return latest if wanted(latest) else self.page.until(lambda each: each["type"] == "station" and wanted(each))

    @property
    def run(self):
        return self.station(lambda station: station["runs"])["runs"][-1]

    def open_part(self, **hello):
        run = self.run
        return Wire.of(self.link, **{"part": run["role"], "run": run["number"]} | hello)

    def begin(self):
        assert self.page.ask("attempt", run=self.run["number"], action="begin")["type"] == "ack"
        self.desk = self.open_part()

    def play(self, answer, allow=lambda command: True):
        """Gives the result. `answer(prompt, draft)` returns the reply, or None to approve."""
        self.begin()
        while (session := self.next_need()) is not None:
            self.session = name = session["id"]
            if session["requests"]:
                (request,) = session["requests"]
                self.command("permit", session=name, request=request["number"], allow=allow(request["subjects"][0]))
                continue
            turn = self.open_turn(name)
            self.heard.append(prompt := turn["prompt"][0]["text"])
            reply = answer(prompt, turn["attempts"][-1]["draft"] if turn["attempts"] else None)
            self.command("approve" if reply is None else "reply", session=name, turn=turn["number"], text=reply)
        return self.station(lambda station: station["runs"][-1]["over"])["runs"][-1]["result"]

    def command(self, type, **fields):
        answer = self.desk.ask(type, **fields)
        assert answer["type"] == "ack", answer

    def next_need(self):
        """None once every session has ended."""
        while True:
            sessions = {each["id"]: each for frame in self.desk.frames for each in frame.get("sessions", ())}.values()
            needy = next((each for each in sessions if each["need"]), None)
            if needy or all(each["status"] != "open" for each in sessions):
                return needy
            self.desk.next()

    def open_turn(self, session):
        self.desk.socket.send(f'{{"type": "watch", "session": "{session}"}}')
        self.desk.catch_up()
        whole = next(
            frame for frame in reversed(self.desk.frames) if frame.get("fresh") and frame["watching"] == session
        )
        return whole["turns"][-1]

    def close(self):
        for wire in filter(None, (self.page, self.desk)):
            wire.socket.close()


def lines_of(drill):
    return read_scenario(SHIPPED / f"{drill}.toml", FEATURES.design_type()).turns


def board_link(study):
    return study._connection.request(Enlist, roster=[]).url
