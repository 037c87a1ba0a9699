package org.apache.nifi.processors.iceberg;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.library.dependencies.SlicesRuleDefinition;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final String ROOT = "org.apache.nifi.processors.iceberg";

    /** From the top down. A package may use only the rows below its own. */
    private static final List<List<String>> ROWS = List.of(
            List.of("service", "flow"),
            List.of("lookup"),
            List.of("catalog", "record", "property"),
            List.of("sql"),
            List.of("format", "change"),
            List.of("plan", "read"),
            List.of("storage"),
            List.of("remote"),
            List.of("auth", "nar"),
            List.of("split", "filter", "name"),
            List.of("resource"),
            List.of("spill"),
            List.of("batch"),
            List.of("memory"),
            List.of("work"),
            List.of("error"));

    /** About what fits on a screen. */
    private static final int MOST_FILES = 25;

    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .withImportOption(location -> !location.contains("/fixtures/"))
            .importPackages(ROOT);

    @Test
    void everyPackageHasARow() {
        List<String> placed =
                ROWS.stream().flatMap(List::stream).map(ArchitectureTest::tree).toList();
        noClasses()
                .that()
                .resideOutsideOfPackage(ROOT)
                .should()
                .resideOutsideOfPackages(placed.toArray(String[]::new))
                .check(CLASSES);
    }

    @Test
    void packagesUseOnlyTheRowsBelow() {
        List<String> levelOrAbove = new ArrayList<>(List.of(ROOT));
        for (List<String> row : ROWS) {
            row.forEach(name -> levelOrAbove.add(tree(name)));
            for (String name : row) {
                String[] forbidden = levelOrAbove.stream()
                        .filter(other -> !other.equals(tree(name)))
                        .toArray(String[]::new);
                noClasses()
                        .that()
                        .resideInAPackage(tree(name))
                        .should()
                        .dependOnClassesThat()
                        .resideInAnyPackage(forbidden)
                        .check(CLASSES);
            }
        }
    }

    @Test
    void noPackagesAtAnyDepthFormACycle() {
        SlicesRuleDefinition.slices()
                .matching("org.apache.nifi.processors.(**)")
                .should()
                .beFreeOfCycles()
                .check(CLASSES);
    }

    /** On a vendor's NiFi the parent NAR's Jackson is the one that is loaded, and NiFi 2.0 has 2.18. */
    @Test
    void noMethodOfANewerJacksonIsCalled() {
        Set<String> newer =
                Set.of("removeNulls", "removeIf", "valueStream", "propertyStream", "forEachEntry", "asOptional");
        assertThat(CLASSES.stream().flatMap(type -> type.getAccessesFromSelf().stream()))
                .filteredOn(call -> call.getTargetOwner().getPackageName().startsWith("com.fasterxml.jackson"))
                .isNotEmpty()
                .noneMatch(call -> newer.contains(call.getName()));
    }

    @Test
    void noPackageIsCrowded() {
        assertThat(topLevelClasses().collect(Collectors.groupingBy(JavaClass::getPackageName, Collectors.counting())))
                .isNotEmpty()
                .allSatisfy((name, files) -> assertThat(files).as(name).isLessThanOrEqualTo(MOST_FILES));
    }

    @Test
    void noTwoClassesHaveOneName() {
        assertThat(topLevelClasses().map(JavaClass::getSimpleName)).isNotEmpty().doesNotHaveDuplicates();
    }

    private static Stream<JavaClass> topLevelClasses() {
        return CLASSES.stream()
                .filter(type -> type.isTopLevelClass() && !type.getSimpleName().equals("package-info"));
    }

    @Test
    void calciteStaysInSql() {
        noClasses()
                .that()
                .resideOutsideOfPackage(tree("sql"))
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.apache.calcite..")
                .check(CLASSES);
    }

    @Test
    void nifiStaysInTheUpperRows() {
        noClasses()
                .that()
                .resideOutsideOfPackages(
                        ROOT,
                        tree("service"),
                        tree("flow"),
                        tree("lookup"),
                        tree("catalog"),
                        tree("record"),
                        tree("property"),
                        tree("remote"))
                .should()
                .dependOnClassesThat(JavaClass.Predicates.resideInAPackage("org.apache.nifi..")
                        .and(JavaClass.Predicates.resideOutsideOfPackage(ROOT + "..")))
                .check(CLASSES);
    }

    @Test
    void onlyFlowTouchesASession() {
        noClasses()
                .that()
                .resideOutsideOfPackage(tree("flow"))
                .should()
                .dependOnClassesThat()
                .haveFullyQualifiedName("org.apache.nifi.processor.ProcessSession")
                .check(CLASSES);
    }

    private static String tree(String name) {
        return ROOT + "." + name + "..";
    }
}
