package com.example.training;

import java.io.Serializable;
import java.util.Arrays;

/** Trained weights, and how many nanoseconds each iteration took. */
public record Model(float[] weights, long[] nanos) implements Serializable {
    /** Floats that are summed in another order differ by about this much. */
    private static final double ROUNDING = 1e-4;

    public double medianMillis() {
        return Arrays.stream(nanos).sorted().toArray()[nanos.length / 2] / 1e6;
    }

    public boolean matches(Model other) {
        for (int i = 0; i < weights.length; i++) {
            if (!(Math.abs(weights[i] - other.weights[i]) <= ROUNDING)) {
                return false;
            }
        }
        return true;
    }
}
