// Gives a component the content of a version.

import { useEffect, useState } from "preact/hooks";
import type { FileContent } from "../common/protocol";
import type { ProjectFiles } from "./projectFiles";

/** Returns the content; undefined while it loads; null for no file; or an error. */
export function useContent(files: ProjectFiles, version: string | null): FileContent | Error | null | undefined {
  const [read, setRead] = useState<{ version: string; found: FileContent | Error } | null>(null);
  useEffect(() => {
    let wanted = version !== null;
    const keep = (found: FileContent | Error) => wanted && version && setRead({ version, found });
    if (version !== null) files.read(version).then(keep, keep);
    return () => {
      wanted = false;
    };
  }, [files, version]);
  return version === null ? null : (files.known(version) ?? (read?.version === version ? read.found : undefined));
}
