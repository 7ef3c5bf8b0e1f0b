package org.jmca.contracts;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import javax.tools.ToolProvider;
import org.jmca.cli.Jobs;
import org.jmca.component.Component;
import org.jmca.spi.job.JobMap;
import org.jmca.testkit.TestJob;
import org.jmca.testkit.semantics.Semantics;
import org.testng.ITestResult;
import org.testng.TestListenerAdapter;
import org.testng.TestNG;
import org.testng.annotations.AfterClass;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.Test;

/** The transport of docs/writing-a-transport.md, compiled from the page as it stands. */
@Test(groups = "system", timeOut = 300_000)
public class TransportGuideTest {
    private static final Pattern SOURCE = Pattern.compile("```java\n(.*?class (\\w+).*?)```", Pattern.DOTALL);

    private Path folder;
    private URLClassLoader loader;

    @BeforeClass
    void compile() throws IOException {
        folder = Files.createTempDirectory("jmca-guide");
        String page = Files.readString(Jobs.root().resolve("docs/writing-a-transport.md"));
        List<String> arguments = new ArrayList<>(List.of("-proc:none", "-d", folder.toString()));
        for (MatchResult source : SOURCE.matcher(page).results().toList()) {
            arguments.add(Files.writeString(folder.resolve(source.group(2) + ".java"), source.group(1))
                    .toString());
        }
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments.toArray(String[]::new)))
                .isZero();
        loader = new URLClassLoader(
                new URL[] {folder.toUri().toURL()}, getClass().getClassLoader());
    }

    @AfterClass
    void delete() throws IOException {
        loader.close();
        Jobs.command("rm", "-r", folder.toString()).run().expect(0);
    }

    public void passesTheContract() throws ClassNotFoundException {
        TestListenerAdapter results = new TestListenerAdapter();
        TestNG testng = new TestNG(false);
        testng.setTestClasses(new Class<?>[] {loader.loadClass("com.example.UnixTest")});
        testng.addListener(results);
        testng.setVerbose(0);
        testng.run();
        assertThat(results.getFailedTests()).map(ITestResult::getThrowable).isEmpty();
        assertThat(results.getPassedTests())
                .map(ITestResult::getName)
                .contains("survivesAFlood", "flushSends", "drainedLosesNothing", "noticesADeath");
        assertThat(results.getSkippedTests())
                .map(ITestResult::getName)
                .containsExactlyInAnyOrder(
                        "returnsWhatItBorrows", "mapsThePeersHeap", "railsMoveData", "railAtomicsAreAtomic");
    }

    public void passesTheSemanticSuite() {
        job(2).run(new Semantics(1, 1));
    }

    public void dropsAConnectionWithoutTheProofAndGoesOn() {
        job(2).run(shmem -> {
            String path = shmem.module(JobMap.class).orElseThrow().detail(shmem.myPe(), "btl.unix.path");
            try (SocketChannel stranger = SocketChannel.open(UnixDomainSocketAddress.of(path))) {
                // A PE's number and a proof of zeros, then a message that would fail the job if it were delivered.
                stranger.write(ByteBuffer.allocate(80).putLong(0, 1 - shmem.myPe()));
                assertThat(stranger.read(ByteBuffer.allocate(1))).isEqualTo(-1);
            }
            shmem.barrier();
        });
    }

    private TestJob job(int nPes) {
        return TestJob.of(nPes).set("btl", "unix").component(() -> {
            try {
                return (Component<?>) loader.loadClass("com.example.UnixComponent")
                        .getConstructor()
                        .newInstance();
            } catch (ReflectiveOperationException e) {
                throw new IllegalStateException(e);
            }
        });
    }
}
