// What the participant sees of a message that they spoke, besides its words.

import { Bubble } from "../../common/Transcript";
import { only } from "../../common/text";
import { useWords } from "../../language/context";
import type { ChatMessage } from "../api";

export function SpokenNote({ message }: { message: ChatMessage }) {
  const t = useWords();
  const [clip] = only("speech", message.parts);
  if (!clip || message.text) return null;
  return (
    <>
      <Bubble text={t("voice_message")} />
      {clip.status === "missed" && (
        <span class="cx-aside" role="alert">
          {t("not_understood")}
        </span>
      )}
    </>
  );
}
