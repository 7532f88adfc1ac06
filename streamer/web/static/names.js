// Suggests stored names in each field that lists them, for the part after the last OR.

const PAUSE_MS = 150;
let timer, request;

async function suggest(typed) {
  const [, before = "", last] = typed.match(/^(.* OR )?(.*)$/s);
  request?.abort();
  request = new AbortController();
  const answer = await fetch(`/api/names?${new URLSearchParams({ q: last })}`, { signal: request.signal });
  const found = answer.ok ? await answer.json() : [];
  document.getElementById("names").replaceChildren(...found.map(({ name }) => new Option(before + name)));
}

addEventListener("input", ({ target }) => {
  if (target.list?.id !== "names" || target.value.trim().length < 2) return;
  clearTimeout(timer);
  // The field works without suggestions, so a failure needs no notice.
  timer = setTimeout(() => suggest(target.value).catch(() => {}), PAUSE_MS);
});
