// What a command printed.

import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Icon } from "../common/Icon";
import { useWords } from "../language/context";

export interface Ran {
  title: string;
  output: string;
  exitCode: number;
}

export function Output({ ran, onClose, children }: { ran: Ran; onClose(): void; children?: ComponentChildren }) {
  const t = useWords();
  const box = useRef<HTMLPreElement>(null);
  // A summary of tests, and the cause of an error, come last.
  useLayoutEffect(() => box.current?.scrollTo(0, box.current.scrollHeight), [ran]);
  return (
    <div class={ran.exitCode ? "cx-ran cx-bad" : "cx-ran"}>
      <div>
        <b translate={false}>{ran.title}</b>
        <span>{ran.exitCode ? t("run_failed", { code: String(ran.exitCode) }) : t("run_succeeded")}</span>
        {children}
        <button type="button" aria-label={t("close_output")} onClick={onClose}>
          <Icon name="close" />
        </button>
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard has to reach it. */}
      <pre role="status" aria-label={t("output")} translate={false} dir="ltr" tabIndex={0} ref={box}>
        {ran.output || t("no_output")}
      </pre>
    </div>
  );
}
