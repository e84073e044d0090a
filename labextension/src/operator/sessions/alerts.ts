// Alerts the operator when a session needs them.

import { signal } from "@preact/signals";
import type { SessionView } from "../../common/protocol";
import { Stored } from "../../common/storage";
import { sessionStatus } from "./sessionStatus";

interface Wishes {
  sound?: boolean;
  desktop?: boolean;
}

/** Whether there is something to do in a session that there was not before. */
export function newlyNeeds(before: SessionView | undefined, now: SessionView): boolean {
  return now.need !== null && (now.need !== before?.need || now.open_turns > before.open_turns);
}

/** Calls the operator to a session. Both ways are off until asked for: the participant may be in the same room. */
export class Alerts {
  private readonly stored = new Stored<Wishes>("oz-operator-alerts", true);
  readonly wishes = signal(this.stored.read() ?? {});
  readonly problem = signal<string | null>(null);
  private audio: AudioContext | null = null;

  /** `show` brings a session into view. */
  constructor(private readonly show: (session: string) => void) {}

  wishSound(sound: boolean): void {
    this.wish({ sound });
    if (sound) this.chime();
  }

  async wishDesktop(desktop: boolean): Promise<void> {
    this.wish({ desktop });
    const allowed = !desktop || ("Notification" in window && (await Notification.requestPermission()) === "granted");
    const cure = isSecureContext ? "Allow notifications for this site." : "They need https or localhost.";
    this.problem.value = allowed ? null : `The browser refuses desktop alerts. ${cure}`;
    if (!allowed) this.wish({ desktop: false });
  }

  raise(session: SessionView, inView: boolean): void {
    const { sound, desktop } = this.wishes.value;
    if (sound) this.chime();
    if (!desktop || (inView && document.hasFocus())) return;
    try {
      // Never the participant's words: the system keeps its notifications, and shows them on a locked screen.
      const notice = new Notification(session.id, {
        body: sessionStatus(session)[0],
        tag: `${session.id} ${session.waiting_since}`,
      });
      notice.onclick = () => {
        focus();
        this.show(session.id);
        notice.close();
      };
    } catch {
      this.problem.value = "This browser cannot show desktop alerts. Use the sound.";
    }
  }

  close(): void {
    void this.audio?.close();
  }

  private wish(change: Wishes): void {
    this.wishes.value = { ...this.wishes.value, ...change };
    this.stored.write(this.wishes.value);
  }

  private chime(): void {
    this.audio ??= new AudioContext();
    const { audio } = this;
    void audio.resume();
    const [tone, volume, now] = [audio.createOscillator(), audio.createGain(), audio.currentTime];
    tone.frequency.setValueAtTime(660, now).setValueAtTime(880, now + 0.12);
    volume.gain.setValueAtTime(0.15, now).exponentialRampToValueAtTime(0.001, now + 0.5);
    tone.connect(volume).connect(audio.destination);
    tone.start(now);
    tone.stop(now + 0.5);
  }
}
