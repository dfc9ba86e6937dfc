// Numbers, dates and names as the reader sees them.

const DASH = "–";

function format(options) {
  const style = new Intl.NumberFormat("en-US", { signDisplay: "negative", ...options });
  return (value) => (Number.isFinite(value) ? style.format(value).replace("-", "−") : DASH);
}

const DECIMALS = [0, 1, 2, 3, 4].map((digits) =>
  format({ minimumFractionDigits: digits, maximumFractionDigits: digits }),
);
const twoDigits = format({ maximumSignificantDigits: 2 });
const millions = format({
  maximumSignificantDigits: 2,
  notation: "compact",
  compactDisplay: "long",
});

export const number = (value, digits = 0) => DECIMALS[digits](value);
export const brief = format({ maximumSignificantDigits: 3, notation: "compact" });
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
// A p-value comes as the text of its two digits.
export const chance = (p) => (!p ? DASH : p < 0.001 ? "< 0.001" : Number(p).toPrecision(2));

// An estimate is worth two digits, and no fraction.
export const roughly = (value) =>
  (value >= 995_000 ? millions : value < 10 ? number : twoDigits)(value);

// A share is called 0% or 100% only if it is just that.
export function percent(share) {
  if (!Number.isFinite(share)) return DASH;
  if (share > 0 && share < 0.005) return "under 1%";
  return share < 1 && share >= 0.995 ? "over 99%" : `${number(100 * share)}%`;
}

export const listed = (words) => new Intl.ListFormat("en-GB").format(words);
export const capital = (text) => text[0].toUpperCase() + text.slice(1);

const dated = (date, options) =>
  new Date(`${date}T00:00Z`).toLocaleDateString("en-GB", { timeZone: "UTC", ...options });

// A month, a quarter, a year, or a range of months.
export function periodName(period, style = "long") {
  if (period.includes(".."))
    return period
      .split("..")
      .map((end) => periodName(end, "short"))
      .join(" to ");
  const [year, part] = period.split("-");
  if (!part) return year;
  return part[0] === "Q"
    ? `${part} ${year}`
    : dated(`${period}-01`, { month: style, year: "numeric" });
}
export const dayName = (date, style = "long") =>
  dated(date, { weekday: style, day: "numeric", month: style }).replace(",", "");
const padded = (value) => String(value).padStart(2, "0");
export const hourName = (hour, minute = 0) => `${padded(hour % 24)}:${padded(minute)}`;
export const hourSpan = (hour, minute) => `${hourName(hour, minute)}–${hourName(hour + 1, minute)}`;

export const clockTime = (minutes) => hourName(Math.floor(minutes / 60), minutes % 60);

// An airline's name comes with its code, which is how flights and addresses know it.
export const stratumName = ({ stratum, name, kind }) =>
  kind === "airline" && name !== stratum ? `${name} (${stratum})` : name;
export const scopeName = (view) => `${periodName(view.period)} · ${stratumName(view.about)}`;
export const flightName = (row) =>
  [row.airline, row.flight_number].filter(Boolean).join(" ") || "Flight";
export const airportName = (place) => (place?.name ?? "").replace(/ (International )?Airport$/, "");
export const cityName = (place) => place?.city || airportName(place);
export const routeName = (route) => `${route.source} → ${route.target}`;
