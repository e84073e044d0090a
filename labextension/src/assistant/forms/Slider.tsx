// The slider of a questionnaire.

import { useRef } from "preact/hooks";
import type { Item } from "../../common/protocol";
import { useWords } from "../../language/context";

const TAP_PX = 8;
const THUMB_PX = 20;
const MOVING_KEYS = /^(Arrow|Page|Home$|End$)/;

interface Props {
  item: Item;
  value: number | null;
  onValue(value: number): void;
}

/** It has no thumb until it is touched, so that no starting value pulls the answer towards itself. */
export function Slider({ item, value, onValue }: Props) {
  const t = useWords();
  const { min, max, step, labels } = item;
  const written = (number: number) =>
    number.toLocaleString(t.attributes().lang, { useGrouping: false, maximumFractionDigits: 10 });
  const shown = value ?? (min + max) / 2;
  // A browser moves the thumb as soon as a finger lands, even if that turns out to be the start of a scroll.
  const touch = useRef<{ x: number; y: number; is: "tap" | "drag" | "scroll" } | null>(null);

  const take = ({ currentTarget: input }: { currentTarget: HTMLInputElement }) => {
    if (touch.current) input.value = String(shown);
    else onValue(input.valueAsNumber);
  };
  const takeAt = (input: HTMLInputElement, x: number) => {
    const { left, width } = input.getBoundingClientRect();
    const share = (x - left - THUMB_PX / 2) / (width - THUMB_PX);
    input.value = String(min + (max - min) * (getComputedStyle(input).direction === "rtl" ? 1 - share : share));
    onValue(input.valueAsNumber);
  };
  const release = () => {
    const ended = touch.current;
    // After the browser's own last word on this touch.
    setTimeout(() => {
      if (touch.current === ended) touch.current = null;
    });
  };
  return (
    <>
      <input
        type="range"
        class={value === null ? "cx-slider cx-unset" : "cx-slider"}
        aria-label={
          labels.length
            ? `${item.text} ${t("slider_ends", { low: labels[0] ?? "", high: labels.at(-1) ?? "" })}`
            : item.text
        }
        aria-valuetext={value === null ? t("not_answered") : undefined}
        min={min}
        max={max}
        step={step}
        value={shown}
        onInput={take}
        // Neither a click nor a key that leaves the hidden thumb where it is counts as input to the browser.
        onClick={take}
        onKeyUp={(event) => MOVING_KEYS.test(event.key) && take(event)}
        onPointerDown={({ pointerType, clientX, clientY }) => {
          touch.current = pointerType === "mouse" ? null : { x: clientX, y: clientY, is: "tap" };
        }}
        onPointerMove={({ currentTarget, clientX, clientY }) => {
          const begun = touch.current;
          if (!begun) return;
          const [across, down] = [Math.abs(clientX - begun.x), Math.abs(clientY - begun.y)];
          if (begun.is === "tap" && Math.max(across, down) > TAP_PX) begun.is = across > down ? "drag" : "scroll";
          if (begun.is === "drag") takeAt(currentTarget, clientX);
        }}
        onPointerCancel={() => {
          if (touch.current) touch.current.is = "scroll";
        }}
        onPointerUp={({ currentTarget, clientX }) => {
          if (touch.current && touch.current.is !== "scroll") takeAt(currentTarget, clientX);
          release();
        }}
        onTouchEnd={release}
        onTouchCancel={release}
      />
      <div class="cx-ends" aria-hidden="true">
        <span>
          <bdi>{labels[0] ?? written(min)}</bdi>
        </span>
        <b>{value === null ? t("choose_point") : written(value)}</b>
        <span>
          <bdi>{labels.at(-1) ?? written(max)}</bdi>
        </span>
      </div>
    </>
  );
}
