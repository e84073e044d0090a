import { expect, test } from "vitest";
import { showMarkdown } from "../src/common/markdown";

function show(text: string): HTMLElement {
  const element = document.createElement("div");
  showMarkdown(element, text);
  return element;
}

test.each(["<script>alert(1)</script>", "<img src=x onerror=alert(1)>", "<b>bold</b>", "<!-- aside -->"])(
  "%s is shown as text",
  (html) => {
    const element = show(html);
    expect([element.textContent, element.querySelectorAll("p *").length]).toEqual([html, 0]);
  },
);

test.each(["javascript:alert(1)", "data:text/html,x", "/api/shutdown", "//example.org", "file:///etc/passwd"])(
  "%s does not become a link",
  (url) => expect(show(`[here](${url}) ![picture](${url})`).querySelector("a, img")).toBeNull(),
);

test("a link opens in a new tab that knows nothing of this one", () => {
  const link = show("see https://example.org/a?b=1&c=2").querySelector("a");
  expect(link).toMatchObject({ href: "https://example.org/a?b=1&c=2", target: "_blank", rel: "noopener noreferrer" });
});

test("file and attribute names are not links", () => {
  expect(show("Run setup.py, then df.info").querySelector("a")).toBeNull();
});

test("an image becomes a link, or text inside a link", () => {
  const element = show(
    "![a cat](https://example.org/cat.png) [![badge](https://example.org/b.png)](https://example.org/)",
  );
  expect(element.querySelector("img")).toBeNull();
  expect([...element.querySelectorAll("a")].map(({ href, text }) => [href, text])).toEqual([
    ["https://example.org/cat.png", "Image: a cat"],
    ["https://example.org/", "Image: badge"],
  ]);
});

test("code is highlighted, keeps its text, and carries only our class names", () => {
  const code = "SELECT '<span class=\"x\">' FROM t WHERE a >= 1;";
  const element = show(`\`\`\`sql\n${code}\n\`\`\``);
  expect(element.querySelector("code")?.textContent).toBe(code);
  expect(element.querySelector(".cx-keyword")?.textContent).toBe("SELECT");
  expect(element.innerHTML).not.toMatch(/operator|hljs/);
});

test.each(['"><img src=x>', "constructor", "__proto__", ""])(
  "an unclosed fence in language %j is plain code",
  (name) => {
    const element = show(`\`\`\`${name}\n<i>x</i>`);
    expect([element.querySelector("code")?.textContent, element.querySelector("img, i")]).toEqual(["<i>x</i>", null]);
  },
);

test("columns are aligned without inline styles, and lists keep their numbers", () => {
  const element = show("| a | b |\n|--:|---|\n| 1 | 2 |\n\n3. third");
  expect([element.querySelector("[style]"), element.querySelector("td")?.className]).toEqual([null, "cx-right"]);
  expect(element.querySelector("ol")?.start).toBe(3);
});

test("a streamed piece leaves the finished blocks in place", () => {
  const element = show("First.\n\nSec");
  const first = element.firstElementChild;
  showMarkdown(element, "First.\n\nSecond.");
  expect(element.firstElementChild).toBe(first);
  expect(element.textContent).toBe("First.Second.");
  showMarkdown(element, "");
  expect(element.children).toHaveLength(0);
});
