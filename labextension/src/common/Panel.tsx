// The frame and the status displays that all panels share.

import type { ComponentChildren } from "preact";
import { useWords } from "../language/context";
import { Icon, type IconName } from "./Icon";
import "./panel.css";
import "./prose.css";
import "./transcript.css";
import "../attachments/attachments.css";

/** The root element of a panel. */
export function Panel({
  kind,
  style,
  children,
}: {
  kind: string;
  style?: Record<string, string>;
  children: ComponentChildren;
}) {
  const t = useWords();
  return (
    <div class={`cx ${kind}`} style={style} {...t.attributes()}>
      {children}
    </div>
  );
}

/** Fills the place of something that is not there, and says why. */
export function Blank({ icon, title, children }: { icon: IconName; title: string; children?: ComponentChildren }) {
  return (
    <div class="cx-blank">
      <span class="cx-blank-mark">
        <Icon name={icon} />
      </span>
      <p class="cx-blank-title">{title}</p>
      {children && <p>{children}</p>}
    </div>
  );
}

/** Shows a message across the panel, coloured by its tone. */
export function Banner({ tone, children }: { tone: "calm" | "warn" | "bad"; children: ComponentChildren }) {
  return (
    <div class={`cx-banner cx-${tone}`} role={tone === "bad" ? "alert" : "status"}>
      {tone !== "calm" && <Icon name="alert" />}
      <span>{children}</span>
    </div>
  );
}

/** Shows that work is under way. */
export function Dots() {
  return (
    <span class="cx-dots" aria-hidden="true">
      <i />
      <i />
      <i />
    </span>
  );
}
