// The scrolling list of a conversation's messages.

import { type Signal, useSignal } from "@preact/signals";
import type { ComponentChildren, FunctionComponent } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { useWords } from "../language/context";
import { Icon } from "./Icon";
import type { Timeline } from "./timeline";

/** How many rows are drawn at first, and added by each "Show earlier". */
const PAGE = 200;
const NEAR_PX = 32;

interface Props<T> {
  timeline: Timeline<T>;
  Row: FunctionComponent<{ item: Signal<T> }>;
  /** Whether to keep the end in view. Scrolling away clears it. */
  following: Signal<boolean>;
  /** Goes below the rows. */
  children?: ComponentChildren;
}

/** Draws a timeline's rows, and scrolls along with new ones. */
export function Transcript<T>({ timeline, Row, following, children }: Props<T>) {
  const t = useWords();
  const scroller = useRef<HTMLDivElement>(null);
  const lastTop = useRef(0);

  const follow = () => {
    if (!scroller.current || !following.peek()) return;
    scroller.current.scrollTop = scroller.current.scrollHeight;
    lastTop.current = scroller.current.scrollTop;
  };
  const onScroll = () => {
    if (!scroller.current?.clientHeight) return;
    const { scrollTop, scrollHeight, clientHeight } = scroller.current;
    const below = scrollHeight - scrollTop - clientHeight;
    // Growing text also moves the end away, so only a move upward counts as the reader leaving.
    if (scrollTop < lastTop.current && below > 2) following.value = false;
    else if (scrollTop !== lastTop.current && below < NEAR_PX) following.value = true;
    lastTop.current = scrollTop;
  };
  // A scroll is reported a frame late, and following a fast stream would fight it until then.
  const onWheel = ({ deltaX, deltaY, ctrlKey }: WheelEvent) => {
    if (-deltaY > Math.abs(deltaX) && !ctrlKey && scroller.current?.scrollTop) following.value = false;
  };
  useLayoutEffect(() => {
    const observer = new ResizeObserver(follow);
    for (const element of [scroller.current, scroller.current?.firstElementChild]) {
      if (element) observer.observe(element);
    }
    return () => observer.disconnect();
  }, []);
  useLayoutEffect(follow, [following.value]);

  const jump = () => {
    following.value = true;
    scroller.current?.focus({ preventScroll: true });
  };
  return (
    <div class="cx-transcript" onWheel={onWheel}>
      <div
        class="cx-scroller"
        role="log"
        aria-label={t("conversation")}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard has to reach it.
        tabIndex={0}
        ref={scroller}
        onScroll={onScroll}
      >
        <div class="cx-rows">
          <Rows timeline={timeline} Row={Row} following={following} />
          {children}
        </div>
      </div>
      {!following.value && (
        <button type="button" class="cx-jump" aria-label={t("jump_to_latest")} onClick={jump}>
          <Icon name="down" />
        </button>
      )}
    </div>
  );
}

/** A participant's words, as typed. */
export function Bubble({ text }: { text: string }) {
  return (
    <div class="cx-bubble" dir="auto">
      {text}
    </div>
  );
}

function Rows<T>({ timeline, Row, following }: Props<T>) {
  const t = useWords();
  const entries = timeline.entries.value;
  const first = useRef(0);
  const recalled = useSignal(0);
  // Old rows leave the page only while the reader is at the end, and so cannot be looking at them.
  if (following.peek() || first.current >= entries.length) first.current = Math.max(0, entries.length - PAGE);
  const start = Math.max(0, first.current - recalled.value);

  const showEarlier = ({ currentTarget }: { currentTarget: HTMLElement }) => {
    const scroller = currentTarget.closest<HTMLElement>(".cx-scroller");
    if (!scroller) return;
    const fromEnd = scroller.scrollHeight - scroller.scrollTop;
    following.value = false;
    recalled.value += PAGE;
    scroller.focus({ preventScroll: true });
    requestAnimationFrame(() => scroller.scrollTo(0, scroller.scrollHeight - fromEnd));
  };
  return (
    <>
      {start > 0 && (
        <button type="button" class="cx-button cx-earlier" onClick={showEarlier}>
          {t("show_earlier")}
        </button>
      )}
      {entries.slice(start).map(({ place, item }) => (
        <Row key={place} item={item} />
      ))}
    </>
  );
}
