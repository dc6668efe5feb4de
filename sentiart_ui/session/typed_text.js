// Keeps text that was typed without Enter, in every field of every page.
// Streamlit sends a field's text only on blur or submit, and the resulting rerun replaces the
// download or chart that was clicked.
const FIELDS =
  ':is(.stTextInput, .stNumberInput) input:not([type="password"]), .stTextArea textarea, .text-editor';
const TIMEOUT_MILLISECONDS = 60000;

const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

function getKeyClass(element) {
  return element.closest(".stElementContainer")?.className.match(/st-key-\S+/)?.[0];
}

// Drafts: uncommitted text is in sessionStorage, with the value that the user started from.

function getDraftKey(field) {
  const query = new URLSearchParams(location.search);
  const scope = [query.get("book"), query.get("corpus"), field.data?.target];
  return JSON.stringify([...scope, getKeyClass(field), field.ariaLabel]);
}

function recordDraft(field) {
  const key = getDraftKey(field);
  const base = JSON.parse(sessionStorage.getItem(key))?.base ?? field.valueBeforeInput;
  sessionStorage.setItem(key, JSON.stringify({ base, text: field.value }));
}

function deleteDraft(field) {
  sessionStorage.removeItem(getDraftKey(field));
}

/** Keep an editor's draft until the server has its text, since a reload can cut off the save. */
function acknowledgeDraft(field, { detail }) {
  const key = getDraftKey(field);
  const { text } = JSON.parse(sessionStorage.getItem(key)) ?? {};
  if (text === undefined || text.trim() === field.data.text) deleteDraft(field);
  else if (!detail.targetChanged) sessionStorage.setItem(key, JSON.stringify({ base: field.data.text, text }));
}

async function restoreDraft(field) {
  const draft = JSON.parse(sessionStorage.getItem(getDraftKey(field)));
  if (field.value !== draft?.base || field.value === draft.text || field.matches(":focus")) return;
  // React ignores a value that is assigned through the element's own setter.
  Reflect.set(Object.getPrototypeOf(field), "value", draft.text, field);
  field.dispatchEvent(new Event("input", { bubbles: true }));
  await sleep(0);
  for (const type of ["change", "focusout"]) field.dispatchEvent(new Event(type, { bubbles: true }));
}

function watchDrafts() {
  const listen = (type, handle) =>
    addEventListener(type, (event) => event.target.matches(FIELDS) && handle(event.target, event), true);
  const deleteFormDrafts = (element) =>
    element?.closest(".stForm")?.querySelectorAll(FIELDS).forEach(deleteDraft);
  listen("beforeinput", (field) => (field.valueBeforeInput = field.value));
  listen("input", recordDraft);
  listen("change", (field) => field.closest(".stForm, .text-editor") || deleteDraft(field));
  listen("saved", acknowledgeDraft);
  listen("keydown", (field, { key }) => {
    if (key !== "Enter" || field.tagName !== "INPUT") return;
    deleteDraft(field);
    deleteFormDrafts(field);
  });
  addEventListener("click", ({ target }) => deleteFormDrafts(target.closest(".stFormSubmitButton")), true);
  let timer;
  const scheduleRestore = () => {
    clearTimeout(timer);
    timer = setTimeout(() => document.querySelectorAll(FIELDS).forEach(restoreDraft), 150);
  };
  const options = { childList: true, subtree: true, attributeFilter: ["data-test-script-state"] };
  new MutationObserver(scheduleRestore).observe(document.body, options);
  listen("saved", scheduleRestore); // an editor gets its value without a DOM mutation
  scheduleRestore();
}

// Deferred clicks: a click that depends on typed text is replayed after the server has the text.

async function waitUntil(isDone) {
  const deadline = Date.now() + TIMEOUT_MILLISECONDS;
  while (!isDone() && Date.now() < deadline) await sleep(20);
}

/** Commit the focused field, and wait for the end of a run that has every widget's value. */
async function synchronize(channel) {
  channel.hasTyped = false;
  if (document.activeElement.matches(FIELDS)) document.activeElement.blur();
  document.body.classList.add("synchronizing");
  await sleep(0);
  const token = Date.now();
  channel.setStateValue("token", token);
  await waitUntil(
    () => channel.acknowledged >= token && document.querySelector('[data-test-script-state="notRunning"]'),
  );
  await sleep(50);
  document.body.classList.remove("synchronizing");
}

async function deferButtonClick(channel, button) {
  const keyClass = getKeyClass(button);
  await synchronize(channel);
  const candidates = document.querySelectorAll(`.${keyClass} button`);
  channel.isReplaying = true;
  (button.isConnected ? button : [...candidates].find((each) => each.checkVisibility()))?.click();
  channel.isReplaying = false;
}

async function deferChartClick(channel, panel, { clientX, clientY }) {
  const selector = `.${getKeyClass(panel)} .nsewdrag`;
  const index = [...document.querySelectorAll(selector)].indexOf(panel);
  const getPanel = () => document.querySelectorAll(selector)[index];
  const before = panel.getBoundingClientRect();
  await synchronize(channel);
  await waitUntil(getPanel);
  await sleep(50);
  const after = getPanel().getBoundingClientRect();
  const init = {
    clientX: after.x + ((clientX - before.x) / before.width) * after.width,
    clientY: after.y + ((clientY - before.y) / before.height) * after.height,
    bubbles: true,
  };
  for (const type of ["mousemove", "mousedown", "mouseup"]) getPanel().dispatchEvent(new MouseEvent(type, init));
}

function watchClicks(channel) {
  const findDeferredButton = ({ target }) =>
    target.closest(`.stDownloadButton button${channel.hasTyped ? ", .stPageLink a" : ""}`);
  const cancel = (event) => {
    event.preventDefault();
    event.stopPropagation();
  };
  const handlePress = (event) => {
    if (channel.hasTyped && event.target.matches(".nsewdrag")) {
      cancel(event);
      deferChartClick(channel, event.target, event.touches?.[0] ?? event);
    } else if (event.type === "mousedown" && findDeferredButton(event)) {
      event.preventDefault(); // a blur now could move the button before it is released
    }
  };
  const handleClick = (event) => {
    const button = findDeferredButton(event);
    if (!button || channel.isReplaying) return;
    cancel(event);
    deferButtonClick(channel, button);
  };
  addEventListener("input", ({ target }) => (channel.hasTyped ||= target.matches(FIELDS)), true);
  addEventListener("mousedown", handlePress, true);
  addEventListener("touchstart", handlePress, { capture: true, passive: false });
  addEventListener("click", handleClick, true);
}

export default function ({ data, setStateValue }) {
  if (!window.typedTextChannel) {
    watchDrafts();
    watchClicks((window.typedTextChannel = {}));
  }
  Object.assign(window.typedTextChannel, { setStateValue, acknowledged: data.token });
}
