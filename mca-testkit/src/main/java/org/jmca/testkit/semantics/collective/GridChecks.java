package org.jmca.testkit.semantics.collective;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jmca.shmem.Grid;
import org.jmca.shmem.Op;
import org.jmca.shmem.ShmemException;
import org.jmca.shmem.Span;
import org.jmca.shmem.Team;
import org.jmca.testkit.semantics.support.Expect;
import org.jmca.testkit.semantics.support.Pe;

/** Grids, against a model that lists all points in order. */
public final class GridChecks {
    private GridChecks() {}

    public static void grids(Pe pe) {
        for (int round = 0; round < pe.scale; round++) {
            boolean[] periodic = new boolean[pe.common.nextInt(2, 4)];
            for (int axis = 0; axis < periodic.length; axis++) {
                periodic[axis] = pe.common.nextBoolean();
            }
            Grid grid = pe.world.grid(new int[periodic.length], periodic);
            List<List<Integer>> points = points(grid.shape());
            Expect.equal(points.size(), pe.count, "the points of " + grid);
            Expect.equal(Arrays.stream(grid.coordinates()).boxed().toList(), points.get(pe.me), "this PE's point");
            for (int rank = 0; rank < pe.count; rank++) {
                Expect.equal(grid.rankAt(grid.coordinatesOf(rank)), rank, "the rank at " + points.get(rank));
            }
            for (int axis = 0; axis < periodic.length; axis++) {
                checkAxis(pe, grid, points, axis, periodic[axis]);
            }
        }
        mistakes(pe);
    }

    private static void checkAxis(Pe pe, Grid grid, List<List<Integer>> points, int axis, boolean periodic) {
        int length = grid.shape()[axis];
        int here = points.get(pe.me).get(axis);
        List<Integer> line = IntStream.range(0, length)
                .mapToObj(place -> {
                    List<Integer> point = new ArrayList<>(points.get(pe.me));
                    point.set(axis, place);
                    return points.indexOf(point);
                })
                .toList();
        for (int step : new int[] {0, 1, -1, 2, -length - 1, Integer.MAX_VALUE, Integer.MIN_VALUE}) {
            long there = (long) here + step;
            int expected =
                    periodic || (there >= 0 && there < length) ? line.get(Math.floorMod(there, length)) : Team.NONE;
            Expect.equal(grid.neighbour(axis, step), expected, step + " steps along axis " + axis + " of " + grid);
        }
        int[] got = {Team.NONE};
        int before = grid.neighbour(axis, -1);
        pe.world.sendReceive(grid.neighbour(axis, 1), Span.of(new int[] {pe.me}), before, Span.of(got), axis);
        Expect.equal(got[0], before, "what a shift along axis " + axis + " brings");
        try (Team team = grid.along(axis)) {
            Expect.equal(IntStream.range(0, team.size()).mapToObj(team::toPe).toList(), line, "the team along " + axis);
            Expect.equal(team.allReduce(1, Op.SUM), length, "its members");
        }
    }

    private static void mistakes(Pe pe) {
        Team world = pe.world;
        Grid grid = world.grid(new int[] {0, 1}, new boolean[] {true, false});
        Expect.equal(grid.rankAt(-1, 0), pe.count - 1, "the rank before the first on a periodic axis");
        Expect.throwing(IndexOutOfBoundsException.class, "a point past an edge", () -> grid.rankAt(0, 1));
        Expect.throwing(IllegalArgumentException.class, "too few coordinates", () -> grid.rankAt(0));
        Expect.throwing(IndexOutOfBoundsException.class, "a bad axis", () -> grid.along(2));
        Expect.throwing(IllegalArgumentException.class, "too few flags", () -> world.grid(new int[2], new boolean[1]));
        Expect.throwing(
                IllegalArgumentException.class,
                "a shape that does not fit",
                () -> world.grid(new int[] {pe.count + 1, 0}, new boolean[2]));
        if (pe.count > 1) {
            String message = Expect.throwing(ShmemException.class, "different axes", () -> grid.along(pe.me % 2));
            Expect.that(message.contains("along(axis 1"), "the call is named in: " + message);
        }
    }

    private static List<List<Integer>> points(int[] shape) {
        List<List<Integer>> points = List.of(List.of());
        for (int length : shape) {
            List<List<Integer>> longer = new ArrayList<>();
            for (List<Integer> point : points) {
                for (int place = 0; place < length; place++) {
                    longer.add(new ArrayList<>(point));
                    longer.getLast().add(place);
                }
            }
            points = longer;
        }
        return points;
    }
}
