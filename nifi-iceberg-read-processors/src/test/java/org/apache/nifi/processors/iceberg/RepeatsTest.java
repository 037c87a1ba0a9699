package org.apache.nifi.processors.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.nifi.components.state.Scope;
import org.apache.nifi.processor.Processor;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;
import org.apache.nifi.processors.iceberg.testing.Flow;
import org.apache.nifi.processors.iceberg.testing.People;
import org.apache.nifi.util.MockFlowFile;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** NiFi stores FlowFiles before state, so after a kill the state may be as it was before the last FlowFiles. */
class RepeatsTest {
    private People people;
    private Warehouse warehouse;

    @BeforeEach
    void createTable(@TempDir Path folder) {
        warehouse = new Warehouse(folder);
        people = new People(warehouse);
    }

    private static List<String> fragments(Flow flow) {
        return flow.run().output().stream()
                .map(flowFile ->
                        flowFile.getAttribute("fragment.identifier") + " " + flowFile.getAttribute("fragment.index"))
                .toList();
    }

    @ParameterizedTest
    @ValueSource(classes = {GetIceberg.class, ListIcebergSplits.class})
    void aCommitThatIsRepeatedKeepsItsIdentifier(Class<? extends Processor> type) throws IOException {
        Flow flow = Flow.of(type, warehouse).set("read-mode", "changes");
        people.append(1);
        List<String> table = fragments(flow);
        Map<String, String> before = flow.state();
        people.append(2);
        people.append(3);
        List<String> commits = fragments(flow);

        flow.runner().getStateManager().setState(before, Scope.CLUSTER);

        assertThat(fragments(flow))
                .isEqualTo(commits)
                .hasSize(2)
                .doesNotHaveDuplicates()
                .doesNotContainAnyElementsOf(table);
    }

    @Test
    void aCommitThatComesBackAfterARollbackIsNoRepeat() {
        Flow get = Flow.of(GetIceberg.class, warehouse).set("read-mode", "changes");
        long first = people.append(1);
        fragments(get);
        long second = people.append(2);
        List<String> once = fragments(get);
        people.rollBackTo(first);
        fragments(get);
        people.table().manageSnapshots().setCurrentSnapshot(second).commit();

        assertThat(fragments(get)).hasSize(1).isNotEqualTo(once);
    }

    @Test
    void eachRunInSnapshotModeIsAReadOfItsOwn() {
        people.append(1);
        Flow get = Flow.of(GetIceberg.class, warehouse);

        assertThat(fragments(get)).hasSize(1).isNotEqualTo(fragments(get));
    }

    @Test
    void aSplitThatIsFetchedTwiceGivesTheSameFragments() {
        people.append(1, 2, 3);
        List<MockFlowFile> splits =
                Flow.of(ListIcebergSplits.class, warehouse).run().output();
        Flow fetch = Flow.of(FetchIcebergSplit.class, warehouse).set("max-rows-per-flowfile", 2);

        assertThat(fragments(fetch.enqueue(splits))).hasSize(2).isEqualTo(fragments(fetch.enqueue(splits)));
    }
}
