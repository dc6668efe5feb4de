// Renders `data.scenes` with text nodes only. Runs after text_editor.js.
const ROW_HTML = `<div class="scene">
  <div><button title="Read this scene"><b></b><span></span></button>
    <div class="quotation"></div><div class="evidence"></div></div>
  <div><textarea class="text-editor"></textarea><button>Dismiss</button></div>
</div>`;

export default function ({ data: { scenes }, parentElement, setStateValue }) {
  const list = parentElement.querySelector(".scenes");
  const send = createSender(list, setStateValue);
  while (list.children.length < scenes.length) list.insertAdjacentHTML("beforeend", ROW_HTML);
  while (list.children.length > scenes.length) list.lastChild.remove();
  scenes.forEach(({ number, target, name, ...scene }, index) => {
    const row = list.children[index];
    row.querySelector("b").textContent = `${number} · ${scene.type}`;
    row.querySelector("span").textContent = ` · ${scene.location}`;
    row.querySelector(".quotation").textContent = scene.quotation;
    row.querySelector(".evidence").textContent = scene.evidence;
    const [openButton, dismissButton] = row.querySelectorAll("button");
    openButton.onclick = () => send({ action: "open", target });
    dismissButton.onclick = () => send({ action: "dismiss", target });
    const label = `Name of turning point ${number}`;
    const fieldData = { label, target, text: name, placeholder: "Name this scene", rows: 1 };
    bindField(row.querySelector("textarea"), fieldData, (edit) => send({ action: "rename", ...edit }));
  });
}
