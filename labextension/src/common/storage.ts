/**
 * A value that outlives a reload. It is kept per tab, so nothing stays behind on a shared computer.
 * Where storage is full or switched off, the panels work on without it.
 */
export class Stored<T> {
  constructor(private readonly key: string) {}

  read(): T | null {
    try {
      return JSON.parse(sessionStorage.getItem(this.key) ?? "null");
    } catch {
      return null;
    }
  }

  write(value: T | null): void {
    try {
      // Removed first, so that a value too large to keep does not leave an older one in its place.
      sessionStorage.removeItem(this.key);
      if (value !== null) sessionStorage.setItem(this.key, JSON.stringify(value));
    } catch {}
  }
}
