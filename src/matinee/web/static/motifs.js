// Cut-paper pictures for the cards. Each fills the top 200 by 185 of a card, in its colours `a`, `b`, `ground` and `ink`.
import { svg } from "./dom.js";

const disc = (cx, cy, r, paint) => svg("circle", { cx, cy, r, class: paint });
const shape = (d, paint) => svg("path", { d, class: paint });
const box = (x, y, width, height, paint) => svg("rect", { x, y, width, height, class: paint });
const times = (n, draw) => Array.from({ length: n }, (_, i) => draw(i));
const turned = (degrees, x, y, ...parts) => svg("g", { transform: `rotate(${degrees} ${x} ${y})` }, parts);
const stars = (r) => times(22, () => disc(r(0, 200), r(0, 170), r(0.4, 1.3), "ink"));
const rays = (x, y, n, paint) =>
  times(n, (i) => turned((360 * i) / n, x, y, shape(`M${x} ${y}l300 ${-450 / n}v${900 / n}z`, paint)));
const ridge = (r, top, low, paint) =>
  shape(
    `M0 190${times(7, (i) => `L${i * 36 - 8} ${i % 2 ? r(top, top + 30) : r(low - 15, low)}`).join("")}V190z`,
    paint,
  );
const figure = (x, y, paint) => [
  disc(x, y - 29, 3.6, paint),
  shape(`M${x - 5} ${y - 24}h10l1 13h-2l-1 11h-2l-1-9-1 9h-2l-1-11h-2z`, paint),
];

// `r(low, high)` is the film's own sequence of random numbers.
export const MOTIFS = {
  planet: (r, x = r(80, 120), tilt = r(-35, 35)) => [
    stars(r),
    disc(x, 96, 50, "a"),
    disc(r(20, 180), r(20, 36), 8, "b"),
    turned(tilt, x, 96, shape(`M${x - 49} 84a88 15 0 1 0 98 0`, "b line")),
  ],
  eclipse: (r, x = r(75, 125)) => [
    stars(r),
    disc(x, 92, 66, "b faint"),
    disc(x, 92, 54, "a"),
    disc(x + r(-9, 9), 86, 50, "ground"),
  ],
  grid: (r) => [
    stars(r),
    disc(r(70, 130), 100, 52, "a"),
    box(0, 115, 200, 75, "ground"),
    shape(
      times(13, (i) => `M${40 + i * 10} 115L${i * 60 - 260} 185`).join("") +
        times(5, (i) => `M0 ${115 + i * i * 4.3}h200`).join(""),
      "b line thin",
    ),
  ],
  vertigo: (r, dx = r(-3.5, 3.5), dy = r(-3, 3)) =>
    times(8, (i) =>
      disc(100 + i * dx, 96 + i * dy, 76 - i * 9.5, i === 7 ? "ink" : i % 2 ? "ground" : i > 3 ? "b" : "a"),
    ),
  blinds: (r, x = r(85, 115)) => [
    disc(x, 92, 66, "a"),
    turned(
      r(-24, -10),
      100,
      96,
      times(12, (i) => box(-40, i * 16, 280, 2 + i * 0.8, "ground")),
    ),
  ],
  skyline: (r) => [
    disc(r(55, 145), 66, 42, "a"),
    times(8, (i, top = r(66, 135)) => [
      box(i * 25, top, 23, 190, "b"),
      times(4, () => box(i * 25 + 4 + 6 * Math.floor(r(0, 3)), top + 6 + 9 * Math.floor(r(0, 8)), 3, 5, "ground")),
    ]),
  ],
  road: (r, x = r(75, 125)) => [
    disc(x, 84, 50, "a"),
    box(0, 92, 200, 95, "ground"),
    shape(`M${x - 3} 94h6L190 185H10z`, "b"),
    times(4, (i, y = 100 + i * i * 4 + i * 9) =>
      box(x + ((100 - x) * (y - 94)) / 91 - 1 - i / 2, y, 2 + i, 6 + i * 4, "ground"),
    ),
  ],
  spotlight: (r, x = r(70, 130)) => [
    shape(`M${200 - x - 6} -5h12L${x + 52} 158H${x - 52}z`, "a beam"),
    svg("ellipse", { cx: x, cy: 158, rx: 52, ry: 13, class: "a" }),
    figure(x, 161, "ground"),
  ],
  keyhole: (r, x = r(85, 115)) => [
    rays(x, 72, 18, "b faint"),
    disc(x, 72, 36, "a"),
    shape(`M${x - 14} 90h28l22 95h-72z`, "a"),
    figure(x, 185, "ground"),
  ],
  drips: (r) => [
    disc(r(70, 130), 116, 46, "b"),
    times(14, (i) =>
      svg("rect", { x: i * 14.3, y: -20, width: 14.8, height: r(45, i % 2 ? 70 : 175), rx: 7.4, class: "a" }),
    ),
  ],
  pines: (r) => [
    box(0, 0, 200, 185, "b faint"),
    disc(r(70, 130), 72, 52, "a"),
    times(7, (i, top = r(60, 125)) =>
      times(6, (j) => shape(`M${i * 32 + 4} ${top + j * 17}l${11 + j * 3} 40h${-22 - j * 6}z`, "ground")),
    ),
  ],
  peaks: (r) => [
    disc(r(45, 155), 58, 30, "ink"),
    ridge(r, 55, 115, "a"),
    ridge(r, 105, 150, "b"),
    ridge(r, 150, 186, "ground"),
  ],
  waves: (r) => [
    disc(r(55, 145), 74, 44, "a"),
    times(4, (i) => shape(`M${-r(0, 40)} ${98 + i * 23}${"q20 20 40 0".repeat(7)}V190H0z`, i % 2 ? "ground" : "b")),
  ],
  mesa: (r, x = r(0, 30)) => [
    box(0, 0, 200, 180, "b"),
    disc(r(80, 130), 92, 64, "a"),
    shape(`M0 160h${x}l14-18 3-40h26l3 38 16 20h46l10-14 2-50h8l2 22h12l3 30 16 12h60v30H0z`, "ground"),
  ],
  sunset: (r, x = r(75, 125)) => [
    disc(x, 104, 58, "a"),
    box(0, 112, 200, 80, "ground"),
    times(7, (i, w = 116 - i * 15) => box(x - w / 2 + r(-8, 8), 117 + i * 9, w, 4, "b")),
  ],
  door: (r, x = r(50, 100)) => [
    shape(`M${x} 132V52a25 25 0 0 1 50 0v80z`, "a"),
    shape(`M${x} 132h50l${r(20, 70)} 53H${x - r(10, 60)}z`, "b"),
    figure(x + 25, 132, "ground"),
  ],
  stairs: (r, step = Math.floor(r(2, 6))) => [
    disc(r(45, 75), 58, 34, "b"),
    shape(`M0 185${"v-18h25".repeat(8)}V185z`, "a"),
    figure(step * 25 + 13, 167 - step * 18, "ink"),
  ],
  window: (r, x = r(40, 60)) => [
    box(x, 24, 100, 144, "b"),
    disc(x + r(36, 64), r(62, 120), 33, "a"),
    box(x + 48, 20, 4, 150, "ground"),
    times(2, (i) => box(x, 70 + i * 48, 101, 4, "ground")),
  ],
  pair: (r, gap = r(22, 32), rise = Math.sqrt(52 ** 2 - gap ** 2)) =>
    turned(
      r(-40, 40),
      100,
      96,
      disc(100 - gap, 96, 52, "a"),
      disc(100 + gap, 96, 52, "b"),
      shape(`M100 ${96 - rise}a52 52 0 0 1 0 ${2 * rise}a52 52 0 0 1 0 ${-2 * rise}`, "ink"),
    ),
  tiles: (r) =>
    times(9, (i, x = 46 + (i % 3) * 54, y = 44 + Math.floor(i / 3) * 52) =>
      i % 4 === 1
        ? disc(x, y, 23, "b")
        : turned(45 * Math.floor(r(0, 8)), x, y, shape(`M${x - 25} ${y - 6}a25 25 0 0 0 50 0z`, i % 3 ? "a" : "ink")),
    ),
  rainbow: (r, x = r(60, 140)) => [
    ["a", "b", "ink", "ground"].map((paint, i, _, w = 118 - i * 26) =>
      shape(`M${x - w} 176v-28a${w} ${w} 0 0 1 ${2 * w} 0v28z`, paint),
    ),
    figure(x, 176, "ink"),
  ],
  balloons: (r) =>
    times(6, (i, x = 34 + i * 26 + r(-6, 6), y = i % 2 ? r(38, 58) : r(80, 108)) => [
      shape(`M${x} ${y}Q${x} 150 100 180`, "ink line thin"),
      disc(x, y, r(19, 26), ["a", "b", "ink"][i % 3]),
    ]),
  crescent: (r, x = r(85, 115)) => [
    disc(x, 84, 56, "a"),
    disc(x + 22, 70, 48, "ground"),
    stars(r),
    shape(`M0 185v-25q50 ${-r(10, 40)} 100 0t100-12v37z`, "b"),
  ],
  burst: (r, x = r(60, 140), y = r(70, 115)) => [rays(x, y, 14, "a"), disc(x, y, 34, "ground"), disc(x, y, 25, "b")],
  slashes: (r) => [
    disc(r(70, 130), 92, 56, "b"),
    turned(
      r(-38, -20),
      100,
      90,
      times(6, (i) => shape(`M-70 ${36 + i * 20}l${r(210, 320)} 6-320 ${r(9, 16)}z`, i === 3 ? "ink" : "a")),
    ),
  ],
  searchlights: (r) => [
    times(4, (i) =>
      turned(r(-32, 32), 25 + i * 50, 190, shape(`M${25 + i * 50} 190l-24-260h48z`, `${i % 2 ? "a" : "b"} beam`)),
    ),
    ridge(r, 150, 182, "ground"),
  ],
  record: (r, x = r(85, 115)) => [
    disc(x, 96, 74, "a"),
    times(5, (i) => disc(x, 96, 36 + i * 8, "ground line thin")),
    disc(x, 96, 26, "b"),
    disc(x, 96, 4, "ground"),
  ],
  lens: (r) => [
    disc(100, 96, 70, "a"),
    disc(100, 96, 26, "b"),
    turned(
      r(0, 45),
      100,
      96,
      times(8, (i) => turned(i * 45, 100, 96, shape("M89 70h80", "ground line"))),
    ),
  ],
};
