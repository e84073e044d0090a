// Keeps values in the browser's storage.

/**
 * A value that outlives a reload. It is kept per tab, so nothing stays behind on a shared computer.
 * Where storage is full or switched off, the panels work on without it.
 */
export class Stored<T> {
  /** One that is `lasting` outlives its tab too, so whoever keeps it must clear it. */
  constructor(
    private readonly key: string,
    private readonly lasting = false,
  ) {}

  private get storage(): Storage {
    return this.lasting ? localStorage : sessionStorage;
  }

  read(): T | null {
    try {
      return JSON.parse(this.storage.getItem(this.key) ?? "null");
    } catch {
      return null;
    }
  }

  write(value: T | null): void {
    try {
      // Removed first, so that a value too large to keep does not leave an older one in its place.
      this.storage.removeItem(this.key);
      if (value !== null) this.storage.setItem(this.key, JSON.stringify(value));
    } catch {}
  }
}
