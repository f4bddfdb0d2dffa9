// What every page has: keys, dialogs, signing out, and forms that post.

import "./keys.js";
import { post } from "./api.js";
import { complain, toast } from "./toast.js";

// A form needs the CSRF header, which only a script can send.
// HTML that comes back is a preview, shown in the form. Otherwise the page is loaded again, unless it is a live one.
async function submit(form, submitter) {
  const response = await post(form.action, new FormData(form, submitter));
  if (response.headers.get("Content-Type")?.startsWith("text/html")) {
    form.querySelector(".outcome").innerHTML = await response.text();
    return;
  }
  const { message = "Done." } = await response.json().catch(() => ({}));
  if (!form.dispatchEvent(new Event("posted", { bubbles: true, cancelable: true }))) return toast(message);
  sessionStorage.message = message;
  form.reset();
  if (form.dataset.then) location.assign(form.dataset.then);
  else location.reload();
}

function refuse(form, error) {
  const outcome = form.querySelector(".outcome");
  const note = Object.assign(document.createElement("p"), { className: "note trouble", textContent: error.message });
  if (outcome) outcome.replaceChildren(note);
  else complain(error);
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  event.preventDefault();
  if (form.ariaBusy || (form.dataset.confirm && !confirm(form.dataset.confirm))) return;
  form.ariaBusy = "true";
  await submit(form, event.submitter).catch((error) => refuse(form, error));
  form.ariaBusy = null;
});

// A preview holds only for the input that it was made from.
document.addEventListener("input", ({ target }) => target.form?.querySelector(".outcome")?.replaceChildren());

if (sessionStorage.message) toast(sessionStorage.message);
delete sessionStorage.message;

document.addEventListener("click", ({ target }) => {
  const opener = target.closest("[data-dialog]");
  if (opener) document.getElementById(opener.dataset.dialog).showModal();
});

document.getElementById("sign-out").addEventListener("click", () =>
  post("/sign-out").then(() => {
    sessionStorage.clear();
    location.assign("/");
  }, complain),
);
