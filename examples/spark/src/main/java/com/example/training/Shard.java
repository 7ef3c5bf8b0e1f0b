package com.example.training;

import java.io.Serializable;
import java.util.SplittableRandom;

/**
 * One partition's examples for logistic regression. Each example has {@link #ACTIVE} features that are 1, as hashed
 * words or categories are, and a label of 0 or 1.
 *
 * @param dimension the number of weights in the model
 * @param totalRows the number of examples in all partitions
 */
public record Shard(int dimension, long totalRows, int[] features, float[] labels) implements Serializable {
    private static final int ACTIVE = 16;
    private static final float LEARNING_RATE = 1;

    /** Makes up examples whose label says whether most of their features are even. Low features are the common ones. */
    public static Shard generate(int partition, int partitions, int rows, int dimension) {
        SplittableRandom random = new SplittableRandom(partition);
        int[] features = new int[rows * ACTIVE];
        float[] labels = new float[rows];
        for (int row = 0; row < rows; row++) {
            int even = 0;
            for (int i = row * ACTIVE; i < (row + 1) * ACTIVE; i++) {
                features[i] = (int) Math.pow(dimension, random.nextDouble());
                even += 1 - features[i] % 2;
            }
            labels[row] = 2 * even >= ACTIVE ? 1 : 0;
        }
        return new Shard(dimension, (long) partitions * rows, features, labels);
    }

    /** Adds this partition's share of one step of gradient descent to {@code step}. */
    public void addStep(float[] weights, float[] step) {
        for (int row = 0; row < labels.length; row++) {
            float change = LEARNING_RATE * (labels[row] - predict(weights, row)) / totalRows;
            for (int i = row * ACTIVE; i < (row + 1) * ACTIVE; i++) {
                step[features[i]] += change;
            }
        }
    }

    /** This partition's share of the fraction of examples that the model gets right. */
    public double accuracy(float[] weights) {
        int right = 0;
        for (int row = 0; row < labels.length; row++) {
            right += Math.abs(labels[row] - predict(weights, row)) < 0.5 ? 1 : 0;
        }
        return (double) right / totalRows;
    }

    private float predict(float[] weights, int row) {
        float margin = 0;
        for (int i = row * ACTIVE; i < (row + 1) * ACTIVE; i++) {
            margin += weights[features[i]];
        }
        return (float) (1 / (1 + Math.exp(-margin)));
    }
}
