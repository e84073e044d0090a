// Loads the editor's bundle.

import { useEffect, useState } from "preact/hooks";
import type * as FileEditor from "./fileEditor";

const RETRY_MS = 2000;
let loaded: typeof FileEditor | null = null;
let loading: Promise<typeof FileEditor> | null = null;

async function load(): Promise<typeof FileEditor> {
  for (let tries = 0; !loaded; tries++) {
    if (tries) await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    // A browser remembers a failed import, so each try needs its own address.
    loaded = await import(new URL(tries ? `files.js?${tries}` : "files.js", import.meta.url).href).catch(() => null);
  }
  return loaded;
}

/** Returns the bundle, or null until it has come. */
export function useFileEditor(): typeof FileEditor | null {
  const [bundle, setBundle] = useState(loaded);
  useEffect(() => {
    loading ??= load();
    void loading.then(setBundle);
  }, []);
  return bundle;
}
