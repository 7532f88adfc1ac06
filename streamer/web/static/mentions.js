// Ties an article's mentions to its ranked entities. The chosen entity is kept in the address.

const rows = [...document.querySelectorAll(".tree li")];
const panel = document.querySelector(".pinned");
const stepper = document.querySelector(".stepper");
const isBeside = () => getComputedStyle(panel).position !== "static";
let chosen = null;
let position = -1;

function choose(row) {
  chosen?.querySelector("button").setAttribute("aria-pressed", "false");
  for (const mark of document.querySelectorAll("mark.chosen")) mark.classList.remove("chosen", "current");
  chosen = row;
  position = -1;
  stepper.hidden = true;
  if (!row) letGo();
  const address = new URL(location);
  address.searchParams.delete("entity");
  if (row) {
    row.querySelector("button").setAttribute("aria-pressed", "true");
    for (const mark of document.querySelectorAll(`mark[data-ranks~="${row.dataset.rank}"]`)) mark.classList.add("chosen");
    address.searchParams.set("entity", row.dataset.id);
  }
  history.replaceState(null, "", address);
}

// Scrolling to a mention must not take the button from under the pointer. Beside the text, the list is held
// where it is. Below the text it scrolls away, so the stepper takes the button's place.
function holdPlace(button) {
  const { top, left, width } = panel.getBoundingClientRect();
  if (isBeside()) {
    const style = { top: `${top}px`, left: `${left}px`, width: `${width}px`, maxHeight: `calc(100vh - ${top}px)` };
    panel.parentElement.style.minHeight = `${panel.parentElement.offsetHeight}px`;
    Object.assign(panel.style, style);
    panel.classList.add("held");
  } else {
    const { top, height } = button.getBoundingClientRect();
    Object.assign(stepper.style, { top: `${top + (height - stepper.offsetHeight) / 2}px`, bottom: "auto" });
    stepper.querySelector('[data-go="1"]').focus({ preventScroll: true });
  }
}

function letGo() {
  panel.classList.remove("held");
  for (const element of [panel, panel.parentElement]) element.style.cssText = "";
}

function step(by) {
  const mentions = document.querySelectorAll(`mark[data-opens~="${chosen.dataset.rank}"]`);
  mentions[position]?.classList.remove("current");
  position = (position + by + mentions.length) % mentions.length;
  const mention = mentions[position];
  stepper.querySelector("output").value = `${position + 1} of ${mentions.length}: ${chosen.querySelector(".entity").textContent}`;
  if (!mention) return;
  mention.classList.add("current");
  mention.scrollIntoView({ block: "nearest" });
  const [shown, bar] = [mention, stepper].map((element) => element.getBoundingClientRect());
  if (shown.bottom > bar.top && shown.top < bar.bottom) scrollBy(0, shown.bottom - bar.top + 40);
}

function backToList() {
  const button = chosen.querySelector("button");
  choose(null);
  button.focus();
}

addEventListener("click", ({ target }) => {
  if (target.matches(".tree button")) {
    if (target.closest("li") !== chosen) choose(target.closest("li"));
    stepper.hidden = false;
    holdPlace(target);
    step(1);
  }
  if (target.matches(".stepper button")) target.dataset.go === "close" ? backToList() : step(Number(target.dataset.go));
  const mark = target.closest("mark");
  if (mark) {
    const row = rows.find(({ dataset }) => dataset.rank === mark.dataset.ranks.split(" ")[0]);
    choose(row === chosen ? null : row);
    // Below the text, as on a phone, scrolling to the list would lose the reader's place.
    if (isBeside()) row.scrollIntoView({ block: "nearest" });
  }
});

for (const kind of ["wheel", "resize"]) addEventListener(kind, letGo, { passive: true });

addEventListener("keydown", ({ key }) => {
  if (key === "Escape") choose(null);
});

const wanted = rows.find(({ dataset }) => dataset.id === new URLSearchParams(location.search).get("entity"));
if (wanted) choose(wanted);
else document.querySelector(".prose em")?.scrollIntoView({ block: "nearest" });
