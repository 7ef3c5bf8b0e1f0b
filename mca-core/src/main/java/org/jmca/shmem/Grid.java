package org.jmca.shmem;

import java.util.Arrays;
import java.util.StringJoiner;
import org.jmca.core.team.CallKind;
import org.jmca.spi.bcol.ElementType;

/**
 * A team's ranks as the points of a grid, made by {@link Team#grid}. The last axis varies fastest, as in a Java array of
 * arrays. It is immutable, and only {@link #along} communicates.
 */
public final class Grid {
    private final Team team;
    private final int[] shape;
    private final boolean[] periodic;

    /** How far apart in rank the neighbours on each axis are. */
    private final int[] strides;

    Grid(Team team, int[] shape, boolean[] periodic) {
        if (shape.length == 0 || periodic.length != shape.length) {
            throw new IllegalArgumentException(
                    "a grid needs at least one axis, and for each axis a length and a periodic"
                            + " flag, but there are " + shape.length + " lengths and " + periodic.length + " flags");
        }
        this.team = team;
        this.shape = GridShapes.complete(shape, team.size());
        this.periodic = periodic.clone();
        this.strides = new int[shape.length];
        int stride = team.size();
        for (int axis = 0; axis < shape.length; axis++) {
            stride /= this.shape[axis];
            strides[axis] = stride;
        }
    }

    /** The length of each axis, with none left 0. */
    public int[] shape() {
        return shape.clone();
    }

    /** This member's place on each axis. */
    public int[] coordinates() {
        return coordinatesOf(team.rank());
    }

    /** That rank's place on each axis. */
    public int[] coordinatesOf(int rank) {
        team.checkRank(rank);
        int[] coordinates = new int[shape.length];
        Arrays.setAll(coordinates, axis -> coordinate(rank, axis));
        return coordinates;
    }

    /**
     * The rank at a point. A coordinate wraps around on a periodic axis.
     *
     * @throws IndexOutOfBoundsException if a coordinate lies outside another axis
     */
    public int rankAt(int... coordinates) {
        if (coordinates.length != shape.length) {
            throw new IllegalArgumentException("a point of " + this + " has " + shape.length + " coordinates, but "
                    + Arrays.toString(coordinates) + " has " + coordinates.length);
        }
        int rank = 0;
        for (int axis = 0; axis < shape.length; axis++) {
            if (isOutside(axis, coordinates[axis])) {
                throw new IndexOutOfBoundsException(Arrays.toString(coordinates) + " lies outside " + this
                        + ", whose axis " + axis + " runs from 0 to " + (shape[axis] - 1) + " and is not periodic");
            }
            rank += Math.floorMod(coordinates[axis], shape[axis]) * strides[axis];
        }
        return rank;
    }

    /**
     * The rank that many steps from this member along an axis, backwards for a negative step. Past an edge that is not
     * periodic it is {@link Team#NONE}, which messages accept, so a halo exchange needs no special cases.
     */
    public int neighbour(int axis, int step) {
        int here = coordinate(team.rank(), checkAxis(axis));
        long there = (long) here + step;
        return isOutside(axis, there)
                ? Team.NONE
                : team.rank() + (Math.floorMod(there, shape[axis]) - here) * strides[axis];
    }

    /**
     * Makes a team of the members that differ from this one on that axis alone, ranked by their place on it. It is a
     * collective of the whole team, as {@link Team#split} is, and the caller closes the result.
     */
    public Team along(int axis) {
        int here = coordinate(team.rank(), checkAxis(axis));
        long line = (long) shape[axis] << Integer.SIZE | strides[axis];
        return team.split(
                CallKind.ALONG.signature(ElementType.BYTE, axis), line, team.rank() - here * strides[axis], here);
    }

    /** The shape and the team, such as "the 3 x 2 grid of the world". */
    @Override
    public String toString() {
        StringJoiner text = new StringJoiner(" x ", "the ", " grid of " + team);
        Arrays.stream(shape).forEach(length -> text.add(Integer.toString(length)));
        return text.toString();
    }

    private int coordinate(int rank, int axis) {
        return rank / strides[axis] % shape[axis];
    }

    private boolean isOutside(int axis, long coordinate) {
        return !periodic[axis] && (coordinate < 0 || coordinate >= shape[axis]);
    }

    private int checkAxis(int axis) {
        if (axis < 0 || axis >= shape.length) {
            throw new IndexOutOfBoundsException(
                    "there is no axis " + axis + " in " + this + ", whose axes are 0 to " + (shape.length - 1));
        }
        return axis;
    }
}
