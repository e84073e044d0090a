// Carries files over the socket in small pieces, one at a time, so that a slow link still has room for messages.

import { base64Of, bytesOf } from "../common/files";
import { type NewRequest, newId } from "../common/outbox";
import { type Ack, type AttachmentPart, LARGEST_PIECE } from "../common/protocol";
import { IN_ENGLISH } from "../language/words";

export type Ask = (request: NewRequest) => Promise<Ack>;
/** An attachment or its rendition. */
export type StoredContent = Pick<AttachmentPart, "sha256" | "size" | "media_type">;

export interface Upload {
  /** The same after a reload, so that the server says how much it has. */
  id: string;
  name: string;
  content: Blob;
}

const SMALLEST_PIECE = 18_000;
const BRISK_MS = 500;
const KEPT_BYTES = 100_000_000;
/** A blob of any other type could be opened as a page, with this origin's powers. */
const INERT = /^(image\/(png|jpeg|gif|webp)|(audio|video)\/[\w.-]+)$/;

/** One panel's uploads and downloads for one session. */
export class Transfers {
  private piece = SMALLEST_PIECE;
  private last: Promise<unknown> = Promise.resolve();
  private readonly kept = new Map<string, { size: number; content: Promise<Blob> }>();

  constructor(private readonly ask: Ask) {}

  /** Resolves once the file is stored. Rejects in words for whoever sent it. */
  async upload(file: Upload, onProgress: (share: number) => void, signal?: AbortSignal): Promise<AttachmentPart> {
    const { name, content } = await readable(file);
    const { type: media_type, size } = content;
    for (let offset = 0; ; ) {
      const base64 = await base64Of(content.slice(offset, offset + this.piece));
      signal?.throwIfAborted();
      const answer = await this.inTurn({ type: "upload", upload: file.id, name, media_type, size, offset, base64 });
      signal?.throwIfAborted();
      if (answer.attachment) return answer.attachment;
      offset = answer.received ?? 0;
      onProgress(offset / size);
    }
  }

  /** Fetches a content once, for as long as there is room to keep it. */
  read(file: StoredContent): Promise<Blob> {
    const key = `${file.sha256} ${file.media_type}`;
    const entry = this.kept.get(key) ?? { size: file.size, content: this.download(file) };
    this.kept.delete(key);
    this.kept.set(key, entry);
    entry.content.catch(() => this.kept.delete(key));
    let total = [...this.kept.values()].reduce((sum, { size }) => sum + size, 0);
    for (const [oldest, { size }] of this.kept) {
      if (total <= KEPT_BYTES) break;
      this.kept.delete(oldest);
      total -= size;
    }
    return entry.content;
  }

  forget(): void {
    this.kept.clear();
  }

  private async download({ sha256, size, media_type }: StoredContent): Promise<Blob> {
    const pieces = [];
    for (let offset = 0; offset < size; ) {
      const { base64 } = await this.inTurn({ type: "read attachment", sha256, offset, length: this.piece });
      if (!base64) throw new Error(IN_ENGLISH("file_gone"));
      const piece = bytesOf(base64);
      pieces.push(piece);
      offset += piece.length;
    }
    return new Blob(pieces, { type: INERT.test(media_type) ? media_type : "application/octet-stream" });
  }

  /** Pieces grow while their answers are brisk, and shrink when they are not. */
  private inTurn(request: NewRequest): Promise<Ack> {
    const answer = this.last.then(async () => {
      const began = performance.now();
      const ack = await this.ask({ ...request, id: newId() });
      const next = performance.now() - began < BRISK_MS ? this.piece * 2 : this.piece / 2;
      this.piece = Math.min(LARGEST_PIECE, Math.max(SMALLEST_PIECE, next));
      return ack;
    });
    this.last = answer.catch(() => {});
    return answer;
  }
}

/** The server reads no HEIC, but Safari does. In another browser the server refuses it, and says what to do. */
async function readable({ name, content }: Upload): Promise<Omit<Upload, "id">> {
  const heic = /hei[cf]$/i.test(content.type) || /\.hei[cf]$/i.test(name);
  const drawn = heic && (await redrawn(content, "image/jpeg"));
  return drawn ? { name: name.replace(/\.hei[cf]$/i, ".jpg"), content: drawn } : { name, content };
}

/** Returns an image as the browser draws it, or null if it cannot. */
export async function redrawn(image: Blob, type: "image/jpeg" | "image/png", scale = 1): Promise<Blob | null> {
  // In an image element no script runs, and unlike a blob's address this one has no origin.
  const element = Object.assign(new Image(), { src: `data:${image.type};base64,${await base64Of(image)}` });
  try {
    await element.decode();
    const [width, height] = [element.naturalWidth * scale, element.naturalHeight * scale];
    const canvas = Object.assign(document.createElement("canvas"), { width, height });
    canvas.getContext("2d")?.drawImage(element, 0, 0, width, height);
    return await new Promise((resolve) => canvas.toBlob(resolve, type, 0.92));
  } catch {
    return null;
  }
}
