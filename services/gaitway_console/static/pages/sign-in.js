import { choice, field, input } from "../components/controls.js";
import { form } from "../components/form.js";
import { brand, notice } from "../components/parts.js";
import { api } from "../core/api.js";
import { h } from "../core/dom.js";
import { may, signIn, takeNotice } from "../core/session.js";

export function signInPage(done) {
  const submit = async (values) => {
    const key = values.get("key").trim();
    const me = await api.get("/me", {}, { key });
    if (!may("viewer", me)) throw new Error("That is a camera's key. It can only send frames.");
    signIn(key, { remember: values.has("remember") });
    done();
  };
  const key = input("key", {
    type: "password",
    autofocus: true,
    required: true,
    pattern: " *[!-~][ -~]*",
  });
  const whyOut = takeNotice();
  const fields = [
    whyOut && notice("warn", whyOut),
    field("Key", key),
    choice("checkbox", "remember", "yes", "Stay signed in on this device"),
  ];
  return h(
    "main.sign-in",
    brand(),
    h(
      ".card",
      h("header", h("", h("h1", "Sign in"), h("p.muted", "See who is walking past your cameras."))),
      form({ fields, action: "Sign in", submit }),
    ),
    h(
      "p.muted",
      "No key yet? ",
      h("code", "gaitway up"),
      " prints the admin key when it first starts.",
    ),
  );
}
