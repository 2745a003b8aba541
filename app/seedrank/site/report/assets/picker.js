// A search box that offers racers, as an ARIA combobox. Inactive racers are offered only when searched for.
"use strict";

// `show` puts a racer in the box. `start` does so the first time, but keeps what the visitor is already typing there.
// A box that `takesAnyName` keeps a typed name that is no offered racer's, since it may be a newcomer's.
function makePicker(input, racers, onPick, takesAnyName = false) {
  const list = document.getElementById(input.getAttribute("aria-controls"));
  const names = racers.map((racer) => spelling(racer.name));
  let [picked, offered, current] = [null, [], 0];

  function option(racer, number) {
    const label = [made("bdi", {}, racer.name), " ", made("small", {}, racer.standing)];
    const choice = made("div", { id: `${list.id}-${number}`, role: "option" }, ...label);
    choice.addEventListener("click", () => pick(racer));
    return choice;
  }

  function matching(typed) {
    const wanted = spelling(typed);
    const found = [...racers.keys()].filter((n) => (wanted ? holds(names[n], wanted) : racers[n].standing !== "inactive"));
    // The exact name comes first in any letter case, then other spellings of it and its namesakes, then active racers.
    const [exact, alike] = [typed.trim().toLowerCase(), likeness(typed)];
    const distance = (n) => {
      const { name, standing } = racers[n];
      return [name.toLowerCase() === exact, names[n] === wanted, likeness(name) === alike, standing !== "inactive", true].indexOf(true);
    };
    return found.sort((one, other) => distance(one) - distance(other)).map((n) => racers[n]);
  }

  function offer(typed) {
    offered = matching(typed);
    const nobody = made("div", { role: "option", ariaDisabled: "true" }, `No ${takesAnyName ? "rated" : "active"} racer has that name.`);
    list.replaceChildren(...(offered.length ? offered.map(option) : [nobody]));
    setOpen(true);
    // Where any name is taken, Enter in an emptied box leaves it empty.
    current = -1;
    input.removeAttribute("aria-activedescendant");
    if (typed || !takesAnyName) highlight(0);
  }

  function highlight(number) {
    if (!offered.length) return;
    current = (number + offered.length) % offered.length;
    [...list.children].forEach((choice, n) => (choice.ariaSelected = String(n === current)));
    input.setAttribute("aria-activedescendant", list.children[current].id);
    list.children[current].scrollIntoView({ block: "nearest" });
  }

  function setOpen(open) {
    list.hidden = !open;
    input.ariaExpanded = String(open);
  }

  function show(racer) {
    picked = racer;
    input.value = racer?.name ?? "";
    input.removeAttribute("aria-activedescendant");
    setOpen(false);
  }

  function pick(racer) {
    show(racer);
    onPick(racer);
  }

  function leave() {
    if (takesAnyName && input.value !== (picked?.name ?? "")) pick({ name: input.value });
    else show(picked);
  }

  function open() {
    if (!list.hidden) return;
    input.select();
    offer("");
  }

  function start(racer) {
    const focused = input === document.activeElement;
    if (focused && input.value) {
      picked = racer;
      return offer(input.value);
    }
    show(racer);
    if (focused) open();
  }

  // A visitor who typed a name and moved on before this script ran had no list to pick from, so the best match stands.
  const typedEarly = input !== document.activeElement && likeness(input.value) ? matching(input.value)[0] : undefined;

  input.addEventListener("focus", open);
  input.addEventListener("click", open);
  input.addEventListener("input", () => offer(input.value));
  input.addEventListener("blur", leave);
  // A press on the list must not take the focus, or it would close before the click.
  list.addEventListener("mousedown", (event) => event.preventDefault());
  input.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) list.hidden ? open() : highlight(current + step);
    else if (event.key === "Enter" && !list.hidden && offered[current]) pick(offered[current]);
    else if (event.key === "Enter" && takesAnyName) leave();
    else if (event.key === "Escape") show(picked);
    else return;
    event.preventDefault();
  });
  return { show, start, typedEarly };
}
