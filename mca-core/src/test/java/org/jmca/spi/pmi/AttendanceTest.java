package org.jmca.spi.pmi;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.testng.annotations.Test;

/** Whom a collective waits for, from what its members say. */
public class AttendanceTest {
    @Test
    public void namesThoseWhoAreBehindOnceAndNoOthers() {
        Attendance waiting = new Attendance(7, 3, "sync()", List.of(5, 4, 3, 2, 1, 0));
        Map<Integer, List<Attendance>> answers = Map.of(
                0, List.of(waiting),
                1, List.of(waiting),
                2, List.of(Attendance.idle(7, 3)),
                3, List.of(Attendance.idle(7, 2), Attendance.idle(8, 9)),
                4, List.of(),
                6, List.of());
        assertThat(Attendance.absences(answers, List::toString))
                .containsExactly(
                        "[3, 4] have not arrived at sync()", "[5] did not answer, and may not have arrived at sync()");
    }

    @Test
    public void keepsTheTeamsOfDifferentHostsApartThoughTheyShareAnId() {
        Map<Integer, List<Attendance>> answers = Map.of(
                0, List.of(new Attendance(1, 1, "one", List.of(0, 1))),
                1, List.of(Attendance.idle(1, 0)),
                2, List.of(Attendance.idle(1, 0)),
                3, List.of(new Attendance(1, 1, "other", List.of(2, 3))));
        assertThat(Attendance.absences(answers, List::toString))
                .containsExactly("[1] has not arrived at one", "[2] has not arrived at other");
    }
}
