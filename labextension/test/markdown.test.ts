import { expect, test } from "vitest";
import { Drawing } from "../src/markdown/drawing";

function show(text: string): HTMLElement {
  const element = document.createElement("div");
  new Drawing(element).show(text);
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
  new Drawing(element).stream("First.\n\nSecond.");
  expect(element.firstElementChild).toBe(first);
  expect(element.textContent).toBe("First.Second.");
  new Drawing(element).show("");
  expect(element.children).toHaveLength(0);
});

const formulas = (text: string) =>
  [...show(text).querySelectorAll<HTMLElement>(".cx-math")].map(({ title }) => title.trim());

test.each([
  [String.raw`So \(\bar{x} = \frac{1}{n}\sum_i x_i\).`, [String.raw`\bar{x} = \frac{1}{n}\sum_i x_i`]],
  [String.raw`\[ a_1 * b_1 * c \] and $x_i$, $ y^2 $, $$z_j$$`, ["a_1 * b_1 * c", "x_i", "y^2", "z_j"]],
  ["Then\n$$\na\n- b\n=\nc\n$$\nholds.", ["a\n- b\n=\nc"]],
  ["1. First\n   \\[\n   a_1\n   + b\n   \\]\n2. $2x + 1$", ["a_1\n+ b", "2x + 1"]],
  [String.raw`\begin{align} a &= b \\ c &= d \end{align}`, [String.raw`\begin{align} a &= b \\ c &= d \end{align}`]],
  ["| p | q |\n|---|---|\n| $P(A|B)$ | $5 |", ["P(A|B)"]],
  ["the $i$th row", ["i"]],
  ["平均は$x_i$です", ["x_i"]],
])("%j is mathematics", (text, expected) => expect(formulas(text)).toEqual(expected));

test.each([
  "$12 and $30",
  "From $5-$10, or $1,200/$1,500.",
  "$12, or 30$",
  "$1,000 (or 900$)",
  "df$price + df$tax",
  "$HOME/$USER",
  "2*3*4",
  "x**2 + y**2",
  "a*b + (c+d)*(e+f) - 10**-3*n",
  "COUNT(*) is not SUM(*)",
  "f(*args, **kwargs) in __init__",
])("%j is shown as it is", (text) => {
  expect([show(text).textContent, show(text).querySelector("p *")]).toEqual([text, null]);
});

test.each([
  ["この列は**「売上」**です。", "「売上」"],
  ["The **API**s differ", "API"],
  ["It is **2*3*4**.", "2*3*4"],
  ["**Area: r**2 times pi**", "Area: r**2 times pi"],
  ["(**note**)(see)", "note"],
])("%j has bold text", (text, bold) => expect(show(text).querySelector("strong")?.textContent).toBe(bold));

test("thousands of formulas that never close are shown as they are", () => {
  expect(show("\\[\n".repeat(2500)).textContent?.replaceAll("\n", "")).toBe("[".repeat(2500));
}, 30_000);

test("code keeps its dollars, and escaped brackets stay brackets", () => {
  expect(formulas("`$a$` and rows\\[i\\]\n\n```\n$$b$$\n```")).toEqual([]);
});

test("a task list has boxes", () => {
  const element = show("- [x] load\n- [ ] plot\n- [x]y");
  expect([...element.querySelectorAll("[role=img]")].map((box) => box.getAttribute("aria-label"))).toEqual([
    "Done",
    "To do",
  ]);
  expect([...element.querySelectorAll("li")].map((item) => item.textContent)).toEqual(["load", "plot", "[x]y"]);
});

const lines = (count: number, line: (n: number) => string) =>
  Array.from({ length: count }, (_, n) => line(n)).join("\n");
const LONG = [
  "# Title\nSome *text*\nover lines.",
  `Here:\n\`\`\`python\n${lines(150, (n) => (n % 7 ? `    x${n} = "${n}"  # note` : ""))}\n\`\`\`\nAfter.`,
  `| a | b |\n|---|--:|\n${lines(12, (n) => `| row ${n} | **${n}** |`)}`,
  "$$\na\n- b\n$$",
  lines(9, (n) => `${n + 1}. item ${n}\n   - inner`),
  "> quoted\n> more\n\n---\n\n    indented\n\nEnd.",
].join("\n\n");

test.each([3, 17, 400])(
  "a text streamed %i characters at a time reads at each step as it would whole",
  (size) => {
    const element = document.createElement("div");
    const drawing = new Drawing(element);
    const outline = (root: Element) => [
      root.textContent?.replace(/\s+/g, ""),
      root.querySelector(".cx-code code")?.textContent,
      ...["tr", "li", "table", "ol", ".cx-code"].map((each) => root.querySelectorAll(each).length),
    ];
    for (let end = size, step = 0; end < LONG.length + size; end += size, step++) {
      drawing.stream(LONG.slice(0, end));
      if (step % Math.ceil(60 / size) && end < LONG.length) continue;
      const whole = document.createElement("div");
      new Drawing(whole).stream(LONG.slice(0, end));
      expect(outline(element)).toEqual(outline(whole));
    }
    drawing.show(LONG);
    expect(element.innerHTML).toBe(show(LONG).innerHTML);
  },
  60_000,
);
