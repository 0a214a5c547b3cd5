// The way in for `simlab lab`: messages go to its server.
import { mount } from "./app.js";

const KEEPALIVE_BYTES = 30000;

async function send(message) {
  const body = new Blob([JSON.stringify(message)], { type: "application/json" });
  const stopped =
    "The workbench's server is not answering. Start simlab lab again, and open the address that it prints.";
  // With keepalive, what was being typed is saved even as the tab closes.
  const options = { method: "POST", body, keepalive: body.size < KEEPALIVE_BYTES && message.do !== "view" };
  const response = await fetch(`api${location.search}`, options).catch(() =>
    Promise.reject(new Error(stopped)),
  );
  if (response.status === 403)
    throw new Error("The workbench has been restarted. Open the address that it printed.");
  return response.ok ? response.json() : { problem: await response.text() };
}

mount(document.body, send, sessionStorage);
