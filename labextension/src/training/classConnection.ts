// Connects a student's page or the board to the server.

import { signal } from "@preact/signals";
import { bytesOf, saveAs } from "../common/files";
import { type NewRequest, Outbox } from "../common/outbox";
import type { Ack, Board, Download, Station } from "../common/protocol";
import { type Address, Socket } from "../common/socket";

/** The socket of a student's page or of the board. Each frame is the whole picture. */
export class ClassConnection {
  readonly view = signal<Station | Board | null>(null);
  readonly problem = signal<string | null>(null);
  readonly socket: Socket;
  /** The server's clock less this one's. */
  clockOffset = 0;
  private readonly awaited = new Map<string, (answer: Ack | null) => void>();

  constructor(readonly address: Address) {
    const client: ConstructorParameters<typeof Socket>[1] = {
      resume: () => ({}),
      receive: (frame) => {
        if (frame.type !== "station" && frame.type !== "board") return;
        this.clockOffset = Date.parse(frame.now) - Date.now();
        this.view.value = frame;
      },
      answered: ({ id }, answer) => {
        this.problem.value = answer.type === "refused" ? answer.message : null;
        this.awaited.get(id)?.(answer.type === "ack" ? answer : null);
        this.awaited.delete(id);
      },
    };
    this.socket = new Socket(address, client, new Outbox());
  }

  get busy(): boolean {
    return this.socket.outbox.requests.value.length > 0;
  }

  /** Null if it was refused, and `problem` then says why. */
  ask(request: NewRequest): Promise<Ack | null> {
    return new Promise((resolve) => {
      try {
        this.awaited.set(this.socket.request(request), resolve);
      } catch (error) {
        this.problem.value = (error as Error).message;
        resolve(null);
      }
    });
  }

  async download(frame: Download["frame"], suffix: Download["suffix"]): Promise<void> {
    const answer = await this.ask({ type: "download", frame, suffix });
    if (answer) saveAs(new Blob([bytesOf(answer.text ?? "")]), frame + suffix);
  }
}
