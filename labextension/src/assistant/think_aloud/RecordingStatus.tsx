// Says what is being recorded, and what should be and is not.

import { Icon } from "../../common/Icon";
import { Banner } from "../../common/Panel";
import { useWords } from "../../language/context";
import { TROUBLES } from "./DeviceCheck";
import type { Devices } from "./devices";
import type { Recorder } from "./recorder";

/** More pieces than are ever on their way on a good link. */
const BACKLOG = 4;

export function RecordingStatus({ devices, recorder }: { devices: Devices; recorder: Recorder }) {
  const t = useWords();
  const [due, running] = [recorder.due.value, recorder.running.value];
  if (devices.checking.value) return null;
  if (!due.length) {
    return recorder.queue.waiting.value > BACKLOG ? <Banner tone="warn">{t("sending_recording")}</Banner> : null;
  }
  return (
    <div class="cx-devices" role="status">
      {due.map((source) => {
        const [audio, trouble] = [source === "audio", devices.troubles[source].value];
        return running.includes(source) ? (
          <span key={source} class="cx-on-air">
            {t(audio ? "recording_microphone" : "recording_screen")}
          </span>
        ) : (
          <span key={source} class={trouble ? "cx-device-off cx-warn" : "cx-device-off"}>
            {t(trouble ? TROUBLES[source][trouble] : audio ? "microphone_not_recorded" : "screen_not_recorded")}
            <button type="button" class="cx-button" onClick={() => void devices.agree(source)}>
              <Icon name={audio ? "microphone" : "screen"} />
              {t(audio ? "turn_on_microphone" : "share_screen")}
            </button>
          </span>
        );
      })}
    </div>
  );
}
