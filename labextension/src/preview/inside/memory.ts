// Stands in for localStorage, sessionStorage and cookies, which a browser denies to a page with no origin.

import { LARGEST_STORAGE, memoryIn } from "../contract";
import { tell } from "./panel";

type Items = Map<string, string>;

function storageOf(items: Items, changed: () => void): Storage {
  const methods = {
    getItem: (key: unknown) => items.get(String(key)) ?? null,
    key: (index: number) => [...items.keys()][index] ?? null,
    setItem(givenKey: unknown, givenValue: unknown) {
      const [key, value] = [String(givenKey), String(givenValue)];
      if (items.get(key) === value) return;
      let size = key.length + value.length;
      for (const [other, text] of items) size += other === key ? 0 : other.length + text.length;
      if (size > LARGEST_STORAGE) throw new DOMException("The storage is full.", "QuotaExceededError");
      items.set(key, value);
      changed();
    },
    removeItem: (key: unknown) => void (items.delete(String(key)) && changed()),
    clear() {
      items.clear();
      changed();
    },
    get length() {
      return items.size;
    },
  };
  return new Proxy(Object.create(Object.setPrototypeOf(methods, Storage.prototype)), {
    get: (target, key) => (key in target ? target[key] : items.get(key as string)),
    set: (_, key, value) => methods.setItem(key, value) === undefined,
    deleteProperty: (_, key) => methods.removeItem(key) === undefined,
    has: (target, key) => key in target || items.has(key as string),
    ownKeys: () => [...items.keys()],
    getOwnPropertyDescriptor: (_, key) =>
      items.has(key as string)
        ? { value: items.get(key as string), enumerable: true, configurable: true, writable: true }
        : undefined,
  });
}

/**
 * Gives the page what it had stored and its place on the screen, and tells the panel of each change. Returns the way
 * to hand that place on to the next page.
 */
export function remember(): () => void {
  const { scroll, ...kept } = memoryIn(window.name);
  const itemsOf = (table: Record<string, string>): Items => new Map(Object.entries(table));
  const all = { local: itemsOf(kept.local), session: itemsOf(kept.session), cookies: itemsOf(kept.cookies) };
  const rename = Object.getOwnPropertyDescriptor(window, "name")?.set?.bind(window);
  // `var name` in an app would otherwise overwrite all of it.
  Object.defineProperty(window, "name", { value: "", writable: true, configurable: true });
  let owed = false;

  function save(scroll?: [number, number]): void {
    owed = false;
    const name = JSON.stringify({ ...all, scroll }, (_, value) =>
      value instanceof Map ? Object.fromEntries(value) : value,
    );
    rename?.(name);
    tell({ kind: "memory", name });
  }

  function changed(): void {
    if (!owed) queueMicrotask(save);
    owed = true;
  }

  Object.defineProperties(window, {
    localStorage: { value: storageOf(all.local, changed), configurable: true },
    sessionStorage: { value: storageOf(all.session, changed), configurable: true },
  });
  Object.defineProperty(document, "cookie", {
    get: () => [...all.cookies].map((pair) => pair.join("=")).join("; "),
    set(line: string) {
      const [, key = "", value = ""] = /^\s*([^=;]*)=?([^;]*)/.exec(line) ?? [];
      const expires = Date.parse(/;\s*expires=([^;]*)/i.exec(line)?.[1] ?? "");
      if (expires < Date.now() || /;\s*max-age=(0|-)/i.test(line)) all.cookies.delete(key);
      else all.cookies.set(key, value);
      changed();
    },
  });
  if (scroll) {
    save();
    addEventListener("load", () => scrollTo({ left: scroll[0], top: scroll[1], behavior: "instant" }));
  }
  addEventListener("scroll", () => tell({ kind: "scroll", to: [scrollX, scrollY] }), { passive: true });
  return () => save([scrollX, scrollY]);
}
