// Loads the page once it is there. A plain refresh would strand the visitor if the service were restarting just then.
"use strict";

const refusal = Number(document.getElementById("fault").dataset.status);
if (refusal === 503 || location.pathname.startsWith("/live/")) {
  setInterval(async () => {
    const reply = await fetch(location.href, { method: "HEAD" }).catch(() => null);
    if (reply && reply.status !== refusal && reply.status < 429) location.reload();
  }, 3000);
}
