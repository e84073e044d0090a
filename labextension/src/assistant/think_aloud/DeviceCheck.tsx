// The page on which a participant is told what is recorded, and tries their microphone.

import { useEffect, useState } from "preact/hooks";
import { Icon } from "../../common/Icon";
import { Banner } from "../../common/Panel";
import { useWords } from "../../language/context";
import type { WordKey } from "../../language/words";
import { Button, Sheet } from "../procedure/Sheet";
import type { Devices, Source, Trouble } from "./devices";
import { listenTo } from "./loudness";

const HEARD = 0.01;
const FULL = 0.2;

/** The words for what is wrong with each device. */
export const TROUBLES: Record<Source, Record<Trouble, WordKey>> = {
  audio: {
    refused: "microphone_refused",
    missing: "microphone_missing",
    insecure: "device_insecure",
    stopped: "microphone_stopped",
  },
  screen: {
    refused: "screen_refused",
    missing: "screen_missing",
    insecure: "device_insecure",
    stopped: "screen_stopped",
  },
};

export function DeviceCheck({ devices }: { devices: Devices }) {
  const t = useWords();
  const [wanted, recorded] = [devices.wanted.value, devices.recorded.value];
  const ready = wanted.every((source) => devices.streams[source].value);
  return (
    <Sheet title={t(wanted.includes("audio") ? "check_microphone" : "check_screen")}>
      {wanted.map((source) => {
        const [stream, trouble] = [devices.streams[source].value, devices.troubles[source].value];
        const notice =
          source === "screen" ? "screen_notice" : recorded.includes(source) ? "microphone_notice" : "voice_notice";
        return (
          <div key={source} class="cx-device">
            <p>{t(notice)}</p>
            {trouble && <Banner tone="bad">{t(TROUBLES[source][trouble])}</Banner>}
            {!stream && (
              <Button primary onPress={() => void devices.open(source)}>
                <Icon name={source === "audio" ? "microphone" : "screen"} />
                {t(source === "audio" ? "turn_on_microphone" : "share_screen")}
              </Button>
            )}
            {stream &&
              (source === "audio" ? <Meter stream={stream} /> : <Banner tone="calm">{t("screen_shared")}</Banner>)}
          </div>
        );
      })}
      <div class="cx-buttons">
        <Button primary={ready} onPress={() => devices.finishCheck()}>
          {t(ready ? "devices_ready" : "devices_skip")}
        </Button>
      </div>
    </Sheet>
  );
}

function Meter({ stream }: { stream: MediaStream }) {
  const t = useWords();
  const [level, setLevel] = useState(0);
  const [heard, setHeard] = useState(false);
  useEffect(() => listenTo(stream, setLevel).stop, [stream]);
  if (level > HEARD && !heard) setHeard(true);
  return (
    <>
      <meter aria-label={t("microphone_loudness")} max={1} value={Math.sqrt(level / FULL)} />
      <Banner tone="calm">{t(heard ? "microphone_works" : "say_something")}</Banner>
    </>
  );
}
