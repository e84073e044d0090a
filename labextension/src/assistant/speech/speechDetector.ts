// Tells speech from silence by loudness, against the noise of the room.

const QUIETEST = 0.012;
const OVER_NOISE = 3;
/** In levels, of which there are twenty a second. A click or a knock is shorter than the onset. */
const ONSET = 3;
const PAUSE = 20;
const REMEMBERED = 100;

export class SpeechDetector {
  private recent: number[] = [];
  private loud = 0;
  private quiet = 0;
  private speaking = false;

  /** Takes the next level, and says if speech has just begun or ended. */
  hear(level: number): "began" | "ended" | null {
    // The quietest moment of the last seconds is the room, since even speech has gaps.
    this.recent = [...this.recent.slice(1 - REMEMBERED), level];
    const isLoud = level > Math.max(QUIETEST, OVER_NOISE * Math.min(...this.recent));
    this.loud = isLoud ? this.loud + 1 : Math.max(this.loud - 1, 0);
    this.quiet = isLoud ? 0 : this.quiet + 1;
    if (this.speaking ? this.quiet < PAUSE : this.loud < ONSET) return null;
    this.speaking = !this.speaking;
    this.loud = 0;
    return this.speaking ? "began" : "ended";
  }

  /** Forgets any speech under way, and keeps what it knows of the room. */
  reset(): void {
    [this.loud, this.quiet, this.speaking] = [0, 0, false];
  }
}
