// What is around an app's frame: a bar with its page, and its errors.

import type { ComponentChildren, Ref } from "preact";
import { Icon } from "../common/Icon";
import { Banner } from "../common/Panel";
import { useWords } from "../language/context";
import type { AppFrame } from "./appFrame";
import { ErrorList } from "./ErrorList";
import "./preview.css";

interface Props {
  frame: AppFrame;
  /** Gets the element that the frame goes in. */
  holder: Ref<HTMLDivElement>;
  onReload(): void;
  /** Shown in place of the app. */
  children?: ComponentChildren;
}

export function AppWindow({ frame, holder, onReload, children }: Props) {
  const t = useWords();
  const errors = frame.errors.value;
  return (
    <div class="cx cx-app" {...t.attributes()}>
      <div class="cx-app-bar">
        <button type="button" aria-label={t("first_page")} title={t("first_page")} onClick={() => frame.go("")}>
          <Icon name="home" />
        </button>
        <button type="button" aria-label={t("reload")} title={t("reload")} onClick={onReload}>
          <Icon name="reload" />
        </button>
        <span class="cx-app-path" dir="ltr">
          /{frame.path}
        </span>
      </div>
      {frame.notice.value && <Banner tone="calm">{frame.notice.value}</Banner>}
      <div class="cx-app-holder" ref={holder} hidden={Boolean(children)} />
      {children && (
        <div class="cx-app-absent" role="status">
          {children}
        </div>
      )}
      {errors.length > 0 && (
        <details class="cx-app-errors cx-bad" open>
          <summary>{t("error_count", { count: errors.length })}</summary>
          <ErrorList errors={errors} />
        </details>
      )}
    </div>
  );
}
