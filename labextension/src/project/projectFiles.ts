// A panel's copy of a project's list of files, and of the contents that it has needed.

import { batch, signal } from "@preact/signals";
import type { NewRequest } from "../common/outbox";
import type { Ack, FileContent, ProjectPage } from "../common/protocol";
import { versionOf } from "./contents";

export type Ask = (request: NewRequest) => Promise<Ack>;
/** The version of each file, by its path. */
export type Listing = ReadonlyMap<string, string>;

const KEPT_BYTES = 30_000_000;
const AT_ONCE = 500;

/** Returns a listing with some files changed. Null deletes one. */
export function changed(listing: Listing, changes: Iterable<readonly [string, string | null]>): Listing {
  const result = new Map(listing);
  for (const [path, version] of changes) {
    if (version === null) result.delete(path);
    else result.set(path, version);
  }
  return result;
}

/** Follows one project at a time. It asks for the list only once something wants it. */
export class ProjectFiles {
  readonly page = signal<ProjectPage | null>(null);
  /** Null until the server has answered. */
  readonly listing = signal<Listing | null>(null, {
    watched: () => {
      this.wanted = true;
      queueMicrotask(() => void this.caughtUp());
    },
  });
  private wanted = false;
  private listed: number | null = null;
  private listingNow: Promise<void> | null = null;
  private readonly contents = new Map<string, FileContent>();
  private keptBytes = 0;
  private readonly reading = new Map<string, Promise<FileContent>>();
  private gathering: { versions: string[]; read: Promise<Map<string, FileContent>> } | null = null;

  constructor(private readonly ask: Ask) {}

  /** Takes in what the latest frame says of the project. */
  follow(page: ProjectPage | null): void {
    if (JSON.stringify(page) === JSON.stringify(this.page.peek())) return;
    batch(() => {
      if (page?.number !== this.page.peek()?.number) [this.listing.value, this.listed] = [null, null];
      this.page.value = page;
    });
    if (!page) this.contents.clear();
    if (this.wanted) void this.caughtUp();
  }

  /** Resolves once the list is as new as the latest frame, or the project has closed. */
  caughtUp(): Promise<void> {
    this.listingNow ??= this.list().finally(() => {
      this.listingNow = null;
    });
    return this.listingNow;
  }

  /** Returns a version's content if it is here already. */
  known(version: string): FileContent | undefined {
    return this.contents.get(version);
  }

  /** Returns a version's content. Those that are asked for together are fetched together. */
  read(version: string): Promise<FileContent> {
    const known = this.contents.get(version);
    if (known) return Promise.resolve(known);
    let reading = this.reading.get(version);
    if (!reading) {
      this.gathering ??= { versions: [], read: Promise.resolve().then(() => this.fetch()) };
      this.gathering.versions.push(version);
      reading = this.gathering.read.then((found) => found.get(version) as FileContent);
      this.reading.set(version, reading);
      reading.finally(() => this.reading.delete(version)).catch(() => {});
    }
    return reading;
  }

  /** Keeps a content that was made here, and returns its version. */
  remember(content: FileContent, version = versionOf(content)): string {
    const size = (each?: FileContent) => (each?.text ?? each?.base64 ?? "").length;
    this.keptBytes += size(content) - size(this.contents.get(version));
    this.contents.delete(version);
    this.contents.set(version, content);
    for (const [old, dropped] of this.contents) {
      if (this.keptBytes <= KEPT_BYTES) break;
      this.contents.delete(old);
      this.keptBytes -= size(dropped);
    }
    return version;
  }

  private async list(): Promise<void> {
    for (let page = this.page.peek(); page && (this.listed ?? -1) < page.revision; page = this.page.peek()) {
      const since = this.listed;
      const answer = await this.ask({ type: "list files", project: page.number, since }).catch(() => null);
      if (this.page.peek()?.number !== page.number || this.listed !== since) continue;
      if (!answer?.project) return;
      this.listed = answer.project.revision;
      this.listing.value = changed(this.listing.peek() ?? new Map(), Object.entries(answer.files ?? {}));
    }
  }

  private async fetch(): Promise<Map<string, FileContent>> {
    const [found, wanted] = [new Map<string, FileContent>(), this.gathering?.versions ?? []];
    this.gathering = null;
    for (let left = wanted; left.length; left = left.filter((version) => !found.has(version))) {
      const answer = await this.ask({ type: "read files", versions: left.slice(0, AT_ONCE) as [string] });
      for (const [version, content] of Object.entries(answer.contents ?? {})) {
        found.set(version, content);
        this.remember(content, version);
      }
    }
    return found;
  }
}
