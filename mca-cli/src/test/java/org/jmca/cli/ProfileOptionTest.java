package org.jmca.cli;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;
import picocli.CommandLine.ParameterException;

public class ProfileOptionTest {
    private static final String SOURCE = "../examples/Hello.java";
    private static final String MAIN = Main.class.getName();

    @DataProvider
    public Object[][] mistakes() {
        return new Object[][] {
            {"run -n 2 --profile", "nothing follows it"},
            {"run --profile -n 2 " + SOURCE, "an option follows it"},
            {"run -n 2 --profile -- true", "an option follows it"},
            {"run -n 2 --profile " + SOURCE, "only \"" + SOURCE + "\" follows it"},
            {"run -n 2 --profile " + SOURCE + " 100", "\"" + SOURCE + "\" is a program"},
            {"exec -cp . --profile " + MAIN + " 100", "\"" + MAIN + "\" is a program"},
        };
    }

    @Test(dataProvider = "mistakes")
    public void aMissingFolderIsNamedAsTheMistake(String words, String problem) {
        assertThatThrownBy(() -> parse(words))
                .isInstanceOf(ParameterException.class)
                .hasMessageStartingWith("--profile needs a folder")
                .hasMessageEndingWith(problem);
    }

    @Test
    public void aFolderMayHaveAnyOtherNameAndThatOfTheMainClass() {
        assertThatCode(() -> {
                    parse("run -n 2 --profile out " + SOURCE + " --profile");
                    parse("run -cp . --profile=out -n 2 " + MAIN);
                    parse("exec -cp . --profile " + MAIN + " " + MAIN);
                })
                .doesNotThrowAnyException();
    }

    private static void parse(String words) {
        Main.commandLine().parseArgs(words.split(" ", -1));
    }
}
