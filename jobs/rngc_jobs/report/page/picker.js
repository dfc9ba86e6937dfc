// The field that finds an airport by code, name or city. Nothing is chosen until the reader says so.

import { byId, element, fill, small, strong } from "dom";
import { suggestions } from "search";
import { choose } from "state";
import { airportName } from "words";

const OFFERED = 8;

let view,
  offered = [],
  active = 0,
  untouched;

export function showPicker(shown) {
  view = shown;
  close();
}

export function wirePicker() {
  const field = byId("airport");
  field.onfocus = () => field.select();
  field.oninput = open;
  // The chosen airport's name is never edited: what is typed takes its place.
  field.onclick = field.onbeforeinput = () => {
    if (untouched) field.value = "";
    untouched = false;
    open();
  };
  field.onblur = close;
  field.onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key],
      isOpen = field.ariaExpanded === "true";
    if (step && !isOpen) open();
    else if (step) highlight((active + step + offered.length) % offered.length);
    else if (event.key === "Enter" && isOpen && view.airport && !active && !field.value.trim())
      pick("");
    else if (event.key === "Enter" && isOpen && offered.length) pick(offered[active].airport);
    else if (event.key === "Escape") close();
    else return;
    event.preventDefault();
  };
  byId("airports").onmousedown = (event) => event.preventDefault(); // The field keeps the focus.
}

const chosenText = () =>
  view.airport ? `${view.airport} ${airportName(view.places.get(view.airport))}`.trim() : "";

function pick(airport) {
  close();
  choose({ airport, map: "" });
}

// The airports that this view has come first, the largest at the top.
function open() {
  const field = byId("airport"),
    typed = untouched ? "" : field.value.trim();
  const others = [...view.places.values()].filter((place) => !view.byCode.has(place.airport));
  offered = (typed ? suggestions([...view.airports, ...others], typed) : view.airports).slice(
    0,
    OFFERED,
  );
  const option = (place, i) =>
    element(
      "li",
      { id: `airports-${i}`, role: "option", onclick: () => pick(place.airport) },
      strong(place.airport),
      ` ${place.city ?? ""} `,
      small(airportName(place)),
    );
  fill(
    "airports",
    offered.length
      ? offered.map(option)
      : element("li", { class: "hint" }, `No airport matches “${typed}”.`),
  );
  byId("airports").hidden = false;
  field.ariaExpanded = "true";
  highlight(0);
}

function highlight(index) {
  active = index;
  offered.forEach((_, i) => {
    byId(`airports-${i}`).ariaSelected = i === active;
  });
  byId("airport").setAttribute("aria-activedescendant", offered.length ? `airports-${active}` : "");
}

function close() {
  const field = Object.assign(byId("airport"), { value: chosenText(), ariaExpanded: "false" });
  untouched = true;
  if (document.activeElement === field) field.select();
  byId("airports").hidden = true;
}
