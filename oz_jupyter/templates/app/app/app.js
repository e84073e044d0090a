const START = ["Find a brain", "Find a heart", "Find some courage"].map((text) => ({ text, done: false }));
let items = JSON.parse(localStorage.getItem("items")) ?? START;

function row(item) {
  const box = Object.assign(document.createElement("input"), { type: "checkbox", checked: item.done });
  box.addEventListener("change", () => {
    item.done = box.checked;
    update();
  });
  const [label, line] = [document.createElement("label"), document.createElement("li")];
  label.append(box, " ", item.text);
  line.append(label);
  return line;
}

function update() {
  localStorage.setItem("items", JSON.stringify(items));
  document.querySelector("ul").replaceChildren(...items.map(row));
}

document.querySelector("form").addEventListener("submit", (event) => {
  event.preventDefault();
  items = [...items, { text: event.target.text.value, done: false }];
  event.target.reset();
  update();
});

// Draw the list as the page opens.
update();
