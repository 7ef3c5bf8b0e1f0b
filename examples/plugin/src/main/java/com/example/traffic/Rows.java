package com.example.traffic;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/** Collects the matrix in a directory, a file per PE: once the counts are final, the job can send no more. */
record Rows(Path directory, int nPes) {
    /** Adds one PE's row. Returns the whole matrix to one of the PEs that come last, and null to all others. */
    long[][] add(int pe, long[] row) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(Long.BYTES * nPes);
        bytes.asLongBuffer().put(row);
        Path partial = Files.write(Files.createDirectories(directory).resolve(pe + ".part"), bytes.array());
        Files.move(partial, directory.resolve(pe + ".row"), StandardCopyOption.ATOMIC_MOVE);
        for (int other = 0; other < nPes; other++) {
            if (!Files.exists(directory.resolve(other + ".row"))) {
                return null;
            }
        }
        Path claimed = directory.resolveSibling(directory.getFileName() + "." + pe);
        try {
            Files.move(directory, claimed, StandardCopyOption.ATOMIC_MOVE);
        } catch (NoSuchFileException anotherPeWasFaster) {
            return null;
        }
        return consume(claimed);
    }

    private long[][] consume(Path claimed) throws IOException {
        long[][] matrix = new long[nPes][nPes];
        for (int pe = 0; pe < nPes; pe++) {
            Path row = claimed.resolve(pe + ".row");
            ByteBuffer.wrap(Files.readAllBytes(row)).asLongBuffer().get(matrix[pe]);
            Files.delete(row);
        }
        Files.delete(claimed);
        return matrix;
    }
}
