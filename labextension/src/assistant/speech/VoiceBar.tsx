// The buttons with which a participant talks, and stops the assistant talking.

import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { Icon } from "../../common/Icon";
import { Banner } from "../../common/Panel";
import { useWords } from "../../language/context";
import { TROUBLES } from "../think_aloud/DeviceCheck";
import type { Speech } from "./speech";

const LABELS = { held: "release_to_send", tapped: "tap_to_send", heard: "hearing_you" } as const;
const isPressKey = ({ key }: KeyboardEvent) => key === " " || key === "Enter";

export function VoiceBar({ speech }: { speech: Speech }) {
  const t = useWords();
  const { voice, devices, recorder, listener, speaker } = speech;
  const bar = useRef<HTMLDivElement>(null);
  useEffect(() => {
    // Elsewhere, as in a notebook's cell, the key has another meaning. Safari gives a tapped button no focus.
    const cancel = (event: KeyboardEvent) => {
      const panel = bar.current?.closest(".cx");
      const here = event.target === document.body || (panel && event.composedPath().includes(panel));
      if (event.key === "Escape" && here) listener.cancel();
    };
    document.addEventListener("keydown", cancel, true);
    return () => document.removeEventListener("keydown", cancel, true);
  }, [listener]);
  if (!voice.value) return null;
  const [hearing, handsFree] = [listener.hearing.value, listener.handsFree.value];
  // With a recording, the line at the top says so.
  const trouble = recorder.due.value.includes("audio") ? null : devices.troubles.audio.value;
  const deaf = speaker.speaking.value && !voice.value.headphones;
  return (
    <div class="cx-voice" ref={bar}>
      {trouble && <Banner tone="bad">{t(TROUBLES.audio[trouble])}</Banner>}
      <UnsentOffer speech={speech} />
      {speaker.mute.value && <Banner tone="calm">{t("no_voice")}</Banner>}
      <div>
        <button
          type="button"
          class={hearing ? "cx-button cx-talk cx-primary" : "cx-button cx-talk"}
          onPointerDown={(event) => {
            if (event.button) return;
            event.currentTarget.setPointerCapture(event.pointerId);
            void listener.press();
          }}
          onPointerUp={() => listener.release()}
          onPointerCancel={() => listener.release()}
          onKeyDown={(event) => {
            if (!isPressKey(event)) return;
            event.preventDefault();
            if (!event.repeat) void listener.press();
          }}
          onKeyUp={(event) => {
            if (!isPressKey(event)) return;
            event.preventDefault();
            listener.release();
          }}
          onBlur={() => listener.release()}
          // A screen reader clicks, with no press before.
          onClick={({ detail }) => detail === 0 && listener.press().then(() => listener.release())}
          onContextMenu={(event) => event.preventDefault()}
        >
          <Icon name="microphone" />
          {t(hearing ? LABELS[hearing] : handsFree && !deaf ? "listening" : "hold_to_talk")}
        </button>
        {speaker.speaking.value && (
          <button type="button" class="cx-button" onClick={() => speaker.interrupt()}>
            <Icon name="stop" />
            {t("stop_speaking")}
          </button>
        )}
        {voice.value.hands_free && (
          <label>
            <input
              type="checkbox"
              checked={handsFree}
              onChange={({ currentTarget }) => {
                const on = currentTarget.checked;
                listener.setHandsFree(on).then(() => {
                  currentTarget.checked = listener.handsFree.peek();
                });
              }}
            />
            {t("hands_free")}
          </label>
        )}
      </div>
    </div>
  );
}

/** The oldest message that was not sent, with the choice of what becomes of it. */
function UnsentOffer({ speech: { unsent, send, discard } }: { speech: Speech }) {
  const t = useWords();
  const [clip] = unsent.clips.value;
  useLayoutEffect(() => clip && unsent.offer(clip), [clip]);
  if (!clip) return null;
  const andFocus = (action: () => void) => (event: MouseEvent) => {
    (event.currentTarget as Element).closest(".cx-voice")?.querySelector<HTMLElement>(".cx-talk")?.focus();
    action();
  };
  return (
    <div class="cx-unsent-clip">
      <Banner tone="warn">{t("speech_unsent", { seconds: Math.ceil(clip.speech.seconds) })}</Banner>
      <button type="button" class="cx-button" onClick={andFocus(() => send(clip))}>
        {t("speech_send")}
      </button>
      <button type="button" class="cx-button" onClick={andFocus(() => discard(clip))}>
        {t("speech_discard")}
      </button>
    </div>
  );
}
