// Asks before a change is made.

import { h } from "./dom.js";
import { reload } from "./routes.js";
import { form, toast } from "./widgets.js";

/** `act` is given the fields' values, and gives the words that tell what it did. */
export function confirmChange({ title, body, verb, isDestructive = false, act }) {
  const submit = async (values) => {
    const outcome = await act(values);
    dialog.close();
    toast(outcome);
    reload();
  };
  const buttons = h(
    "div.row.end",
    h("button", { type: "button", onclick: () => dialog.close() }, "Cancel"),
    h(isDestructive ? "button.danger" : "button.primary", verb),
  );
  const dialog = h(
    "dialog",
    { "aria-label": title, onclose: () => dialog.remove() },
    form(submit, h("h2", title), body, buttons),
  );
  document.body.append(dialog);
  dialog.showModal();
}

export function closeDialogs() {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
}
