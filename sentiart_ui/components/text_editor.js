// A text field that saves as the user types. Each save names the target that it was typed for.
const DEBOUNCE_MILLISECONDS = 800;

function bindField(field, data, save) {
  const targetChanged = field.data?.target !== data.target;
  if (targetChanged) field.flush?.();
  if (targetChanged || (field.data.text !== data.text && !field.timer && !field.matches(":focus"))) {
    field.value = data.text;
  }
  Object.assign(field, { data, rows: data.rows, placeholder: data.placeholder, ariaLabel: data.label });
  field.dispatchEvent(new CustomEvent("saved", { detail: { targetChanged } })); // for typed_text.js
  field.flush = () => {
    if (!field.timer) return;
    field.timer = clearTimeout(field.timer);
    save({ target: data.target, text: field.value });
  };
  field.oninput = () => {
    clearTimeout(field.timer);
    field.timer = setTimeout(() => field.flush(), DEBOUNCE_MILLISECONDS);
  };
  field.onblur = () => field.flush();
  field.onkeydown = (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    if (data.rows === 1) event.preventDefault();
    field.flush();
  };
}

// Returns a function that sends an event. The state holds the recent events, because Streamlit
// delivers only the last of several values that are sent during one run.
function createSender(root, setStateValue) {
  return (event) => {
    window.lastEventTime = Math.max(Date.now(), (window.lastEventTime ?? 0) + 1);
    root.events = [...(root.events ?? []).slice(-9), { ...event, time: window.lastEventTime }];
    setStateValue("events", root.events);
  };
}
