// The files beside the message box.

import { signal } from "@preact/signals";
import { refusalOf } from "../../attachments/picking";
import type { Profile } from "../../common/protocol";
import { Stored } from "../../common/storage";
import type { Words } from "../../language/words";
import { type Chosen, drop, keep } from "./keptFiles";

const nameOf = (file: Blob) =>
  (file instanceof File && file.name) || `file.${file.type.match(/\/(\w+)/)?.[1] ?? "bin"}`;

/** Returns why a file cannot join `count` others in this chat, or null if it can. */
function refusalIn(profile: Profile | null, file: Blob, count: number, t: Words): string | null {
  if (profile && !profile.features.includes("attachments")) return t("no_attachments");
  return refusalOf({ name: nameOf(file), size: file.size }, count, t);
}

/** Takes the files that a study's own interface gives. Throws if any of them cannot be sent. */
export function chooseAll(profile: Profile | null, files: readonly Blob[], t: Words): Chosen[] {
  for (const [at, file] of files.entries()) {
    const refusal = file instanceof Blob ? refusalIn(profile, file, at, t) : t("attachment_lost", { file: at + 1 });
    if (refusal) throw new Error(refusal);
  }
  return files.map((file) => keep(file, nameOf(file)));
}

/** Keeps the files for the next message, also through a reload. */
export class ChosenFiles {
  readonly files = signal<readonly Chosen[]>([]);

  constructor(key: string) {
    const stored = new Stored<readonly Chosen[]>(`files:${key}`);
    this.files.value = stored.read() ?? [];
    this.files.subscribe((files) => stored.write(files.length ? files : null));
  }

  /** Adds those that may be sent, and returns why the first of the rest may not. */
  add(profile: Profile | null, files: readonly File[], t: Words): string | null {
    let problem: string | null = null;
    for (const file of files) {
      const refusal = refusalIn(profile, file, this.files.peek().length, t);
      if (!refusal) this.files.value = [...this.files.peek(), keep(file, nameOf(file))];
      problem ??= refusal;
    }
    return problem;
  }

  remove(...files: Chosen[]): void {
    files.forEach(drop);
    this.files.value = this.files.peek().filter((file) => !files.includes(file));
  }
}
