package org.apache.nifi.processors.iceberg;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final String ROOT = "org.apache.nifi.processors.iceberg";

    /** From the top down. A package may use only the rows below its own. */
    private static final List<List<String>> ROWS = List.of(
            List.of("service", "flow"),
            List.of("catalog", "record", "property"),
            List.of("sql", "format", "change"),
            List.of("plan", "read"),
            List.of("split", "filter", "storage"),
            List.of("batch", "work"),
            List.of("error"));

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
                        ROOT, tree("service"), tree("flow"), tree("catalog"), tree("record"), tree("property"))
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
