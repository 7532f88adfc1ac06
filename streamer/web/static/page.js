// What every page gains from a script: a key for search, tidy addresses, and keeping up with the news.

const PATIENCE_MS = 60_000;

addEventListener("keydown", (event) => {
  const isTyping = event.target.closest("input, select, textarea");
  if (event.key === "/" && !isTyping && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    const field = document.querySelector("[name=q]");
    field.focus();
    field.select();
  }
});

addEventListener("formdata", ({ formData }) => {
  const filled = [...formData].filter(([, value]) => value.trim());
  for (const name of new Set(formData.keys())) formData.delete(name);
  for (const [name, value] of filled) formData.append(name, value);
}, { capture: true });

// Going back, a browser brings back what was last chosen in a form, over the rows from before that choice.
addEventListener("pageshow", ({ persisted }) => {
  if (persisted) for (const form of document.querySelectorAll("form:not([method])")) form.reset();
});

// On a phone, open filters would push the results off the screen.
if (matchMedia("(max-width: 760px)").matches) document.querySelector(".filters")?.removeAttribute("open");

function report(trouble) {
  const place = document.getElementById("connection");
  if (place.textContent === trouble) return;
  const notice = Object.assign(document.createElement("p"), { className: "notice", textContent: trouble });
  place.replaceChildren(...(trouble ? [notice] : []));
}

// Replaces the content, and keeps the reader's focus and place. Gives the reason if it can't.
function show(fresh) {
  const main = document.querySelector("main");
  const focused = main.contains(document.activeElement) ? document.activeElement : null;
  if (main.isEqualNode(fresh)) return "";
  if (focused?.closest("form")) return "Updates are paused while you are in a field.";
  if (!getSelection().isCollapsed) return "Updates are paused while text is selected.";
  // A name that has left one list may still stand in another, far down the page.
  const keyOf = (link) => `${link.closest("section")?.getAttribute("aria-labelledby")} ${link.getAttribute("href")}`;
  const twinOf = (link) => {
    const alike = (root) => [...root.querySelectorAll("a")].filter((each) => keyOf(each) === keyOf(link));
    return alike(fresh)[alike(main).indexOf(link)];
  };
  const topOf = (element) => element.getBoundingClientRect().top;
  const inView = scrollY ? [...main.querySelectorAll("a")].filter((link) => topOf(link) >= 0 && topOf(link) < innerHeight) : [];
  const anchor = inView.find(twinOf);
  const [twin, top, heir, scrolled] = [anchor && twinOf(anchor), anchor && topOf(anchor), focused && twinOf(focused), scrollY];
  main.replaceWith(fresh);
  scrollTo(scrollX, twin ? scrollY + topOf(twin) - top : scrolled);
  if (focused) (heir ?? fresh).focus({ preventScroll: true });
  return "";
}

async function refresh() {
  let response, page;
  try {
    response = await fetch(location.href, { signal: AbortSignal.timeout(PATIENCE_MS) });
    page = new DOMParser().parseFromString(await response.text(), "text/html");
  } catch {
    return report("newsrank isn’t answering, so this may be out of date. Trying again…");
  }
  const hasFailed = document.querySelector("main").hasAttribute("data-failed");
  if (!response.ok) return report(hasFailed ? "" : "The store can’t be read, so this may be out of date. Trying again…");
  // A proxy in front may answer with its sign-in page.
  if (hasFailed || !page.querySelector("main")) return location.reload();
  document.title = page.title;
  const views = document.querySelector(".masthead nav");
  if (!views.contains(document.activeElement)) views.replaceWith(page.querySelector(".masthead nav"));
  report(show(page.querySelector("main")));
}

function keepUp() {
  const seconds = document.querySelector("main").dataset.refresh;
  if (!seconds) return;
  setTimeout(() => (document.hidden ? keepUp() : refresh().finally(keepUp)), seconds * 1000);
}

keepUp();
