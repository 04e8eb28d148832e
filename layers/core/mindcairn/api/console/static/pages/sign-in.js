import { signIn } from "../api.js";
import { h } from "../dom.js";
import { reload } from "../routes.js";
import { brand } from "../shell.js";
import { field, form, notice } from "../widgets.js";

export function signInPage(whySignedOut) {
  const key = { name: "key", type: "password", autocomplete: "off", required: true };
  return h(
    "main.doorway",
    brand(),
    h(
      "div.card.padded.stack",
      h("div", h("h1", "Sign in"), h("p.muted", "See and correct what your agents know.")),
      whySignedOut && notice("warn", `You were signed out. ${whySignedOut}`),
      form(
        (values) => signIn(values.key).then(reload),
        field("API key", h("input", { ...key, "data-focus": true })),
        h("button.primary", "Sign in"),
      ),
    ),
    h(
      "p.footnote",
      "The key is kept in this tab only. A local stack has one in ",
      h("code", ".mindcairn/connection.json"),
      ".",
    ),
  );
}
