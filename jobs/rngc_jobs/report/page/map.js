// The network on the map: what is drawn, in which colours, and the controls around it.

import { BLUE, GREY, INK, ORANGE, PALETTE } from "axes";
import { byId, fill } from "dom";
import { legendOf } from "figure";
import { ZOOM_STEP, watchGestures } from "gestures";
import { picking } from "pointer";
import { bounds, framing, moved, project, toPixel } from "projection";
import { has, ranked, sum } from "rows";
import { svgButton } from "save";
import { drawScene } from "scene";
import { choose } from "state";
import { unpack } from "unpack";
import { whyNoLinks } from "why";
import { airportName, count, number, percent, roughly, routeName } from "words";

const FAINT = "#bcc6cf";
const ALWAYS_LIT = 20; // The airports with the most minutes are named even if no arrow meets them.
const { coastlines } = (await unpack("coastlines")).facts;

// What is on the screen. During a gesture its camera runs ahead of the state.
let drawn;

export function wireMap() {
  const look = ({ x, y, span }) =>
    choose({ map: [x, y, span].map((v) => v.toFixed(3)).join("_") }, { replace: true });
  const zoom = (step) => () => {
    const centre = drawn.size.map((side) => side / 2);
    look(moved(drawn.camera, drawn.size, centre, centre, step));
  };
  watchGestures(byId("map"), {
    move: (from, to, step) =>
      draw({ ...drawn, camera: moved(drawn.camera, drawn.size, from, to, step) }),
    rest: () => look(drawn.camera),
    click: picking((airport) => choose({ airport })),
  });
  byId("zoom-in").onclick = zoom(ZOOM_STEP);
  byId("zoom-out").onclick = zoom(1 / ZOOM_STEP);
  byId("main-area").onclick = () => choose({ map: "" }, { replace: true });
  byId("everything").onclick = () =>
    look(framing(bounds([...drawn.scene.points.values()]), drawn.size, drawn.scene.land));
  for (const key of ["links", "colour"]) {
    byId(key).onchange = ({ target }) => choose({ [key]: target.value }, { control: target });
  }
}

export function showMap(view) {
  const map = byId("map"),
    size = [map.clientWidth, map.clientHeight],
    geometry = project(view, coastlines);
  const landings = view.picked ? view.landings(view.airport) : [],
    lands = view.arrows === "lands" && landings.length > 0;
  const arrows = lands || view.arrows !== "lands" ? view.arrows : "150";
  const { routes, note } = lands ? landingsShown(view, landings) : routesShown(view, arrows),
    colours = colouring(view, routes, lands);
  const scene = {
    ...geometry,
    airports: airportsOf(view, routes, colours, lands && landings),
    arrows: arrowsOf(routes, colours),
  };
  draw({ scene, size, camera: view.camera ?? usualCamera(scene, size, view.airport) });

  byId("links").value = arrows;
  byId("links").querySelector("[value=lands]").disabled = !landings.length;
  byId("colour").value = view.colouring;
  byId("colour").disabled = Boolean(view.picked) || !has(view.airports, "community");
  fill(
    "map-legend",
    legendOf(colours.legend),
    svgButton(view, map, { title: "Where delay travels", note, legend: colours.legend }),
  );
  fill(
    "map-note",
    note,
    view.arrows === "lands" && !view.airport && " Pick an airport to see where its delay lands.",
    !scene.land && " The airports have no known position, so their links lay them out.",
  );
}

const isBeyond = (camera, size) => (point) =>
  toPixel(camera, size)(point).some((value, i) => value < 0 || value > size[i]);

// The main area. It widens only for an airport that it does not show, so a tap never moves it.
function usualCamera({ core, points, land }, size, airport) {
  const camera = framing(bounds(core), size, land),
    point = points.get(airport);
  return point && isBeyond(camera, size)(point)
    ? framing(bounds([...core, point]), size, land)
    : camera;
}

function draw(shown) {
  const { scene, camera, size } = (drawn = shown);
  const beyond = [...scene.points.values()].filter(isBeyond(camera, size)).length;
  fill("map", drawScene(scene, camera, size));
  fill("map-beyond", beyond && `Outside this view: ${count(beyond, "airport")}.`);
}

// The links with the most minutes. Where there is no link, the routes still show where minutes went.
function routesShown(view, most) {
  const { airport, picked } = view;
  if (airport && !picked) return { routes: [], note: `${airport} is not on this map.` };
  const here = (route) =>
    view.byCode.has(route.source) &&
    view.byCode.has(route.target) &&
    (!picked || route.source === airport || route.target === airport);
  const links = view.links.filter(here),
    all = links.length ? links : ranked(view.routes.filter(here), "carried_minutes");
  const routes = most === "all" ? all : all.slice(0, Number(most));
  const amount =
    routes.length < all.length
      ? `the ${number(routes.length)} of ${number(all.length)} links ` +
        (has(all, "carried_minutes")
          ? "that carried the most minutes"
          : "on which flights were latest")
      : count(all.length, "link");
  const reason = picked ? `${airport} has no links.` : `No links were found. ${whyNoLinks(view)}`;
  const note = links.length
    ? `Showing ${amount}${picked ? ` from or to ${airport}` : ""}.`
    : `${reason}${routes.length ? " Dashed arrows are routes on which aircraft carried delay." : ""}`;
  return { routes, note };
}

// An arrow to each airport at which much of the picked one's delay ends, over however many legs.
function landingsShown({ airport, picked, byCode }, landings) {
  const share = sum(landings, "landed_minutes") / (picked.born_minutes + picked.knock_on_minutes);
  const routes = landings
    .filter((row) => row.airport !== airport && byCode.has(row.airport))
    .map((row) => ({ ...row, source: airport, target: row.airport, linked: true }));
  const note =
    `Showing the ${count(landings.length, "airport")} at which most of the delay that ${airport} ` +
    `caused finally lands: ${percent(Math.min(1, share))} of it.`;
  return { routes, note };
}

const DOTS = {
  knock_on_minutes: "minutes spread from there",
  delay_minutes: "minutes late there",
  landed_minutes: "minutes that land there",
};

function airportsOf(view, routes, colours, landings) {
  const key = landings ? "landed_minutes" : view.airportKey;
  const minutes = new Map((landings || view.airports).map((row) => [row.airport, row[key]])),
    most = Math.max(...minutes.values()) || 1;
  const ends = new Set(routes.flatMap((route) => [route.source, route.target]));
  return view.airports.map((row, rank) => {
    const picked = row === view.picked,
      lit = picked || ends.has(row.airport) || (!view.picked && rank < ALWAYS_LIT);
    const own = minutes.get(row.airport);
    return {
      airport: row.airport,
      picked,
      lit,
      share: (own ?? 0) / most,
      colour: lit ? colours.airport(row) : FAINT,
      tip: `${row.airport} ${airportName(row)}${own ? `\n${roughly(own)} ${DOTS[key]}` : ""}`,
    };
  });
}

const minutesOf = (route) => route.landed_minutes ?? route.carried_minutes ?? 0;

const arrowsOf = (routes, colours) =>
  routes.map((route) => ({
    ...route,
    colour: colours.route(route),
    dashed: !route.linked,
    share: minutesOf(route) / (minutesOf(routes[0]) || 1),
    tip: `${routeName(route)}\n${traffic(route)}`,
  }));

function traffic({ flights, carried_minutes: carried, landed_minutes: landed }) {
  if (landed) return `${roughly(landed)} minutes finally land there`;
  if (!flights) return "No direct flight";
  if (carried === null) return count(flights, "flight");
  return `${roughly(carried)} minutes carried on ${count(flights, "flight")}`;
}

// The colour of each route and airport, and the legend that explains them.
function colouring(view, routes, lands) {
  const { picked, airport: code } = view;
  if (lands) {
    return {
      route: () => ORANGE,
      airport: (row) => (row === picked ? INK : BLUE),
      legend: [[`Dot and width: minutes that ${code} caused, where they land`, ORANGE]],
    };
  }
  if (picked) {
    return {
      route: (route) => (route.target === code ? ORANGE : BLUE),
      airport: (row) => (row === picked ? INK : "#5d7183"),
      legend: [
        [`Delay carried to ${code}`, ORANGE],
        [`Delay carried from ${code}`, BLUE],
      ],
    };
  }
  if (view.colouring === "community" && has(view.airports, "community")) {
    const airport = (row) => (row.in_degree + row.out_degree && PALETTE[row.community]) || GREY;
    const leaders = PALETTE.map((colour) =>
      view.airports.find((row) => airport(row) === colour),
    ).filter(Boolean);
    return {
      route: (route) => airport(view.byCode.get(route.source)),
      airport,
      legend: [...leaders.map((row) => [`Around ${row.airport}`, airport(row)]), ["Others", GREY]],
    };
  }
  const widest = routes[0]?.carried_minutes;
  return {
    route: () => ORANGE,
    airport: () => BLUE,
    legend: [
      [`Dot: ${DOTS[view.airportKey]}`, BLUE],
      ...(widest ? [[`Width: minutes carried, up to ${roughly(widest)}`, ORANGE]] : []),
    ],
  };
}
