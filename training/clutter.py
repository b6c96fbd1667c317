"""Everything in a greenhouse that is not leaf."""

import cv2
import numpy as np

from edge.capture.greenhouse import ground
from edge.capture.greenhouse.canvas import Canvas, Colour, Point, ellipse, fill, planes
from edge.capture.greenhouse.texture import Floats, Shape, blotches, blur, floats, grain, patches
from training import palette
from training.luck import Luck, step


def soil(luck: Luck, shape: Shape) -> Floats:
    surface = ground.soil(
        luck.rng,
        shape,
        luck.scale(1, 6),
        palette.ground(luck),
        contrast=luck.scale(0.06, 0.35),
        grit=luck.colour(*luck.pick([palette.WHITE, palette.SAND, palette.TIMBER])),
        grit_rarity=luck.between(0.9, 3.6),
    )
    return _turned(luck, surface)


def smooth(luck: Luck, shape: Shape, colour: Colour) -> Floats:
    sheen = 1 + luck.between(0, 0.16) * blotches(luck.rng, shape, luck.scale(25, 150))
    return floats(ground.plain(luck.rng, shape, colour, luck.scale(3, 40), luck.scale(0.003, 0.05)) * sheen)


def wood(luck: Luck, shape: Shape) -> Floats:
    return _turned(luck, ground.wood(luck.rng, shape, luck.scale(20, 200), luck.colour(*palette.TIMBER)))


def any_surface(luck: Luck, shape: Shape) -> Floats:
    if luck.chance(0.7):
        return smooth(luck, shape, palette.manufactured(luck))
    return luck.pick([soil, wood])(luck, shape)


def _turned(luck: Luck, surface: Floats) -> Floats:
    return np.ascontiguousarray(np.rot90(surface, luck.pick(range(4)), (1, 2)))


def _bar(centre: Point, angle_rad: float, length_px: float, width_px: float) -> Floats:
    ends = step(centre, angle_rad, length_px / 2), step(centre, angle_rad, -length_px / 2)
    corners = ((0, 1), (0, -1), (1, -1), (1, 1))
    return floats([step(ends[end], angle_rad + np.pi / 2, side * width_px / 2) for end, side in corners])


def boards(luck: Luck, canvas: Canvas) -> None:
    """Benches, walls, rails and seams: long straight edges, mostly square to each other."""
    facing = luck.between(-0.1, 0.1) if luck.chance(0.6) else luck.angle_rad()
    for _ in range(luck.count(1, 5)):
        width_px = luck.scale(1.5, 150)
        outline = _bar(
            luck.point(canvas.shape), facing + luck.pick([0, np.pi / 2]), luck.scale(150, 900), width_px
        )
        surface = any_surface(luck, canvas.shape) if width_px > 10 else planes(palette.manufactured(luck))
        canvas.lay(outline, surface, luck.between(0, 5))


def objects(luck: Luck, canvas: Canvas) -> None:
    """Labels, sensors, lids and tools."""
    sheen = smooth(luck, canvas.shape, (1, 1, 1))
    for _ in range(luck.count(1, 14)):
        centre, size_px = luck.point(canvas.shape), luck.scale(5, 60)
        colour = sheen * planes(palette.manufactured(luck))
        if luck.chance(0.45):
            outline = _bar(centre, luck.angle_rad(), size_px * luck.scale(1, 3), size_px * luck.scale(0.2, 1))
        else:
            outline = ellipse(centre, 0.7 * size_px, squareness=luck.pick([0, 0, 0.6]))
        canvas.lay(outline, colour, luck.between(0, 3))
        if luck.chance(0.4):
            canvas.lay(
                floats(centre + (outline - centre) * luck.between(0.5, 0.9)), colour * luck.between(0.4, 1.5)
            )


def green_cards(luck: Luck, canvas: Canvas) -> None:
    """Flat leaf-green shapes count as leaf: growers check area with them, and a big leaf is as plain."""
    colour = planes(
        luck.colour(*luck.weighted({palette.VIVID_GREEN: 2, palette.GREEN: 2, palette.DARK_GREEN: 1}))
    )
    size_px = luck.scale(10, 130) if luck.chance(0.88) else 600
    for _ in range(luck.count(1, 10)):
        centre, radius_px = luck.point(canvas.shape), size_px * luck.scale(0.5, 1.2)
        if luck.chance(0.35):
            outline = _bar(
                centre, luck.pick([0, luck.angle_rad()]), 2 * radius_px, radius_px * luck.between(1, 2)
            )
        else:
            outline = ellipse((0, 0), radius_px) * floats((1, luck.pick([1, 0.8, 0.6]))) + floats(centre)
        canvas.paint((slice(None), slice(None)), fill(outline, canvas.shape), colour, plant=1)


def cables(luck: Luck, canvas: Canvas) -> None:
    along = np.linspace(0, 1, 30)[:, None]
    for _ in range(luck.count(1, 4)):
        a, b, c, d = (floats(luck.point(canvas.shape)) * 1.6 - 0.3 * canvas.shape[0] for _ in range(4))
        path = a * (1 - along) ** 3 + 3 * along * (1 - along) * (b * (1 - along) + c * along) + d * along**3
        normal = np.gradient(path, axis=0)[:, ::-1] * (1, -1)
        normal *= luck.scale(0.4, 4) / (np.linalg.norm(normal, axis=1, keepdims=True) + 1e-6)
        outline = floats(np.vstack([path + normal, (path - normal)[::-1]]))
        canvas.lay(outline, planes(palette.manufactured(luck)), luck.between(0, 3))


def mulch(luck: Luck, canvas: Canvas) -> None:
    """Bark, straw, pebbles or clay balls."""
    colour = planes(
        luck.colour(*luck.pick([palette.EARTH, palette.SAND, palette.TIMBER, palette.CLAY, palette.GREY]))
    )
    size_px, slender = luck.scale(2, 11), luck.pick([1, 1, 2, 5])
    for _ in range(luck.count(15, 200)):
        centre, radius_px = luck.point(canvas.shape), size_px * luck.scale(0.5, 1.5)
        if slender > 1:
            outline = _bar(centre, luck.angle_rad(), radius_px * slender, radius_px / slender * 1.5)
        else:
            outline = ellipse(centre, radius_px)[::6]
        outline += floats(luck.rng.normal(0, 0.15 * radius_px / slender, outline.shape))
        canvas.lay(outline, colour * luck.scale(0.5, 1.3), 0.2 * radius_px)


def _deep_pot(
    luck: Luck, canvas: Canvas, outline: Floats, floor_share: float, rim: Floats, filling: Floats
) -> None:
    """A part-filled pot, whose inner wall shows as a broad band, lit from one side."""
    centre, radius_px = outline.mean(axis=0), float(np.ptp(outline[:, 0])) / 2
    canvas.lay(outline, rim, min(0.1 * radius_px, 6))
    wall = rim * np.clip(0.75 + 0.2 * blotches(luck.rng, canvas.shape, radius_px), 0.2, 1)
    canvas.lay(floats(centre + (outline - centre) * 0.94), floats(wall))
    canvas.lay(floats(centre + (outline - centre) * floor_share), filling)


def pots(
    luck: Luck,
    canvas: Canvas,
    sites: list[Point],
    radius_px: float,
    earth: Floats,
    colour: Colour | None = None,
) -> None:
    """Pots and tray cells when large; holes, plugs and net cups when small."""
    rim = smooth(luck, canvas.shape, colour or palette.manufactured(luck))
    plug = luck.colour(
        *luck.pick([palette.SAND, palette.OLD_PLUG, palette.BLACK, palette.GREY, palette.EARTH])
    )
    filling = earth if luck.chance(0.8 if radius_px > 22 else 0.3) else smooth(luck, canvas.shape, plug)
    squareness, rimmed = luck.pick([0, 0, 0, 0.6, 0.8]), luck.chance(0.85 if radius_px > 22 else 0.35)
    wall = luck.between(0.55, 0.8) if luck.chance(0.4) else 0
    for site in sites:
        if rimmed and wall:
            _deep_pot(luck, canvas, ellipse(site, radius_px, squareness=squareness), wall, rim, filling)
        elif rimmed:
            ground.place_pot(canvas, site, radius_px, rim, filling, squareness)
        else:
            canvas.lay(ellipse(site, radius_px, squareness=squareness), filling)


def plugs(luck: Luck, canvas: Canvas, sites: list[Point], radius_px: float) -> Floats:
    """Foam or rockwool, damp and stained toward the middle. Returns where the plugs are."""
    dry = smooth(luck, canvas.shape, luck.colour(*luck.pick([palette.SAND, palette.OLD_PLUG, palette.GREY])))
    damp = planes(luck.colour(*palette.OLD_PLUG)) * luck.between(0.2, 0.9)
    stained = np.zeros_like(canvas.leaf)
    for x, y in sites:
        cv2.circle(
            stained, (int(x), int(y)), int(radius_px * luck.between(0.4, 1)), (luck.between(0.2, 1),), -1
        )
    foam = dry + (damp - dry) * blur(stained, 0.25 * radius_px)
    opacity = floats(sum(fill(ellipse(site, radius_px), canvas.shape) for site in sites))
    canvas.paint((slice(None), slice(None)), opacity, floats(foam))
    return opacity


def holes(luck: Luck, canvas: Canvas) -> None:
    colour = planes(
        luck.colour(*luck.pick([palette.BLACK, palette.COMPOST, palette.SAND, palette.BLACK, palette.RED]))
    )
    radius_px = luck.scale(1.5, 8)
    for _ in range(luck.count(3, 25)):
        canvas.lay(ellipse(luck.point(canvas.shape), radius_px), colour)


def algae(luck: Luck, canvas: Canvas, least: float = 0) -> None:
    ground.grow_algae(
        canvas, luck.rng, luck.between(least, 1), luck.scale(10, 70), luck.colour(*palette.ALGAE)
    )


def stains(luck: Luck, canvas: Canvas) -> None:
    opacity = patches(
        grain(luck.rng, canvas.shape, luck.scale(10, 80)), luck.between(0.7, 2), luck.scale(0.5, 3)
    )
    canvas.stain(opacity * luck.between(0.2, 0.8), planes(palette.ground(luck)))
