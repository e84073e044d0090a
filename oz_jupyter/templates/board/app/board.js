// A to-do board. A participant can read this file, so it says nothing about who answers them.

const COLUMNS = ["To do", "Doing", "Done"];
const STARTERS = {
  launch: [["Test the sign-up form", "To do"], ["Order stickers", "To do"], ["Write the announcement", "Doing"], ["Choose a date", "Done"]],
  move: [["Pack the kitchen", "To do"], ["Return the keys", "To do"], ["Book the van", "Doing"], ["Sign the lease", "Done"]],
};
const assistant = window.assistant; // Missing if its script could not be fetched. The board works without it.

let name = null;
let cards = [];

async function load(board, task) {
  [name, cards] = [board, []];
  draw();
  const saved = await (await fetch(`boards/${board}`)).json();
  if (name !== board) return;
  cards = saved ?? (STARTERS[task] ?? STARTERS.launch).map(([title, column], at) => ({ id: at + 1, title, column }));
  draw();
}

async function save() {
  draw();
  const response = await fetch(`boards/${name}`, { method: "PUT", body: JSON.stringify(cards) }).catch(() => null);
  document.querySelector("[role=alert]").textContent = response?.ok ? "" : "The board could not be saved.";
}

async function moveCard({ card, column }) {
  const found = cards.find(({ id }) => id === card);
  if (!found) throw new Error(`There is no card ${card}.`);
  if (!COLUMNS.includes(column)) throw new Error(`The columns are: ${COLUMNS.join(", ")}.`);
  found.column = column;
  await save();
  return `"${found.title}" is now in ${column}.`;
}

async function addCard({ title }) {
  if (typeof title !== "string" || !title.trim()) throw new Error("A card needs a title.");
  const id = cards.length + 1;
  cards.push({ id, title, column: COLUMNS[0] });
  await save();
  return `"${title}" is card ${id}, in ${COLUMNS[0]}.`;
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function drawCard({ id, title, column }) {
  const button = (arrow, to) => {
    const onclick = () => {
      assistant?.log("moved_by_hand", { card: id, column: to });
      moveCard({ card: id, column: to });
      document.querySelector(`#card-${id} button`).focus();
    };
    return to ? element("button", { ariaLabel: `Move ${title} to ${to}`, onclick }, arrow) : "";
  };
  const at = COLUMNS.indexOf(column);
  const words = element("span", {}, element("small", {}, `#${id} `), title);
  return element("li", { id: `card-${id}` }, words, button("←", COLUMNS[at - 1]), button("→", COLUMNS[at + 1]));
}

function draw() {
  const columns = COLUMNS.map((column) => {
    const list = element("ul", {}, ...cards.filter((card) => card.column === column).map(drawCard));
    return element("section", { ariaLabel: column }, element("h2", {}, column), list);
  });
  document.querySelector("main").replaceChildren(...columns);
  assistant?.setState({ cards });
}

document.querySelector("form").onsubmit = (event) => {
  event.preventDefault();
  assistant?.log("added_by_hand");
  addCard({ title: event.target.elements.title.value });
  event.target.reset();
};

assistant?.registerTool({
  name: "move_card",
  description: "Moves a card to a column.",
  inputSchema: {
    type: "object",
    properties: { card: { type: "integer", description: "The card's id" }, column: { type: "string", enum: COLUMNS } },
    required: ["card", "column"],
  },
  execute: moveCard,
});
assistant?.registerTool({
  name: "add_card",
  description: "Adds a card to the first column.",
  inputSchema: { type: "object", properties: { title: { type: "string" } }, required: ["title"] },
  execute: addCard,
});

// Each task has a board of its own. A step's id stays the same after a reload, so nothing is lost.
assistant?.on("step", ({ kind, id, task }) => kind === "task" && id && id !== name && load(id, task));
if (!assistant?.invited) load("guest");
