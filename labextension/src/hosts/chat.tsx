import { render } from "preact";
import { useState } from "preact/hooks";
import { mountAssistant } from "../assistant/Assistant";
import type { ChatApi } from "../assistant/api";
import { colours } from "../assistant/look";
import { Editor, forgetCode } from "../editor/Editor";
import { runPage } from "./page";

function Side({ chat, seat }: { chat: ChatApi; seat: string }) {
  const profile = chat.notebook.profile.value;
  const [coding, setCoding] = useState(false);
  if (!profile?.editor) return null;
  return (
    <div class="cx-side" style={colours(profile.colour)}>
      <nav class="cx cx-tabs">
        {["Chat", "Code"].map((name) => (
          <button
            key={name}
            type="button"
            aria-pressed={coding === (name === "Code")}
            onClick={() => setCoding(name === "Code")}
          >
            {name}
          </button>
        ))}
      </nav>
      <Editor chat={chat} editor={profile.editor} seat={seat} reveal={() => setCoding(true)} />
    </div>
  );
}

runPage((root, address, onTitle) => {
  const [side, panel] = [document.createElement("div"), document.createElement("div")];
  side.className = "cx-side";
  root.className = "cx-split";
  render(null, root);
  root.append(side, panel);
  const { chat, remove } = mountAssistant(panel, address, onTitle);
  chat.on("state", ({ ended }) => ended && forgetCode(address.key));
  render(<Side chat={chat} seat={address.key} />, side);
  return () => {
    render(null, side);
    remove();
    root.replaceChildren();
  };
});
