package org.apache.nifi.processors.iceberg.rig.docs;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.ZipFile;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import org.apache.nifi.processors.iceberg.rig.server.Artifacts;
import org.w3c.dom.Element;
import org.w3c.dom.NodeList;
import org.xml.sax.SAXException;

/** docs/components.md, from the extension manifest in the packaged NAR. */
public final class ComponentsPage {
    private static final String MANIFEST = "META-INF/docs/extension-manifest.xml";

    private final StringBuilder page = new StringBuilder();

    private ComponentsPage() {}

    /** The command {@code rig docs}, which takes the page's path after the rig's work folder. */
    public static void main(String[] arguments) throws IOException {
        Files.writeString(Path.of(arguments[1]), of(Artifacts.readNar()));
    }

    public static String of(Path nar) throws IOException {
        try (ZipFile archive = new ZipFile(nar.toFile());
                InputStream manifest = archive.getInputStream(archive.getEntry(MANIFEST))) {
            Element root = DocumentBuilderFactory.newDefaultInstance()
                    .newDocumentBuilder()
                    .parse(manifest)
                    .getDocumentElement();
            return new ComponentsPage().write(all(root, "extensions", "extension"));
        } catch (ParserConfigurationException | SAXException failure) {
            throw new IOException(failure);
        }
    }

    private String write(List<Element> extensions) {
        List<Element> sorted = extensions.stream()
                .sorted(Comparator.comparing(
                                (Element extension) -> !text(extension, "type").equals("PROCESSOR"))
                        .thenComparing(ComponentsPage::simpleName))
                .toList();
        page.append(
                "# Components\n\n`test-rig/rig docs` writes this page from the NAR's extension manifest. Required properties are in bold.\n\n");
        sorted.forEach(extension -> page.append("- [%s](#%s)\n"
                .formatted(simpleName(extension), simpleName(extension).toLowerCase(Locale.ROOT))));
        sorted.forEach(this::component);
        return page.toString();
    }

    private void component(Element extension) {
        page.append("\n## ")
                .append(simpleName(extension))
                .append("\n\n")
                .append(text(extension, "description"))
                .append('\n');
        table(
                List.of("Property", "Default", "Description"),
                all(extension, "properties", "property").stream().map(ComponentsPage::property));
        table(
                List.of("Dynamic property", "Value", "Description"),
                rows(all(extension, "dynamicProperties", "dynamicProperty"), "name", "value", "description"));
        table(
                List.of("Relationship", "Description"),
                Stream.concat(
                        rows(all(extension, "relationships", "relationship"), "name", "description")
                                .sorted(Comparator.comparing(List::getFirst)),
                        rows(all(extension, "dynamicRelationship"), "name", "description")));
        table(
                List.of("Reads attribute", "Description"),
                rows(all(extension, "readsAttributes", "readsAttribute"), "name", "description"));
        table(
                List.of("Writes attribute", "Description"),
                rows(all(extension, "writesAttributes", "writesAttribute"), "name", "description"));
        table(
                List.of("Restricted by", "Because"),
                rows(all(extension, "restricted", "restrictions", "restriction"), "requiredPermission", "explanation"));
        all(extension, "stateful")
                .forEach(state -> page.append("\nState: ")
                        .append(text(state, "description"))
                        .append('\n'));
    }

    private static List<String> property(Element property) {
        String name = text(property, "required").equals("true")
                ? "**" + text(property, "displayName") + "**"
                : text(property, "displayName");
        List<String> lines = new ArrayList<>(List.of(text(property, "description")));
        all(property, "allowableValues", "allowableValue").stream()
                .filter(value -> !text(value, "description").isEmpty())
                .forEach(value -> lines.add("`%s`: %s".formatted(text(value, "value"), text(value, "description"))));
        all(property, "dependencies", "dependency").stream()
                .map(ComponentsPage::dependency)
                .sorted()
                .forEach(lines::add);
        if (text(property, "sensitive").equals("true")) {
            lines.add("Sensitive.");
        }
        if (text(property, "expressionLanguageScope").equals("FLOWFILE_ATTRIBUTES")) {
            lines.add("Takes FlowFile attributes.");
        }
        String defaultValue = text(property, "defaultValue");
        return List.of(
                name + "<br>`" + text(property, "name") + "`",
                defaultValue.isEmpty() ? "" : "`" + defaultValue + "`",
                String.join("<br>", lines));
    }

    private static String dependency(Element dependency) {
        String values = all(dependency, "dependentValues", "dependentValue").stream()
                .map(value -> "`" + value.getTextContent() + "`")
                .sorted()
                .collect(Collectors.joining(" or "));
        return "Only if %s is %s."
                .formatted(text(dependency, "propertyDisplayName"), values.isEmpty() ? "set" : values);
    }

    private static Stream<List<String>> rows(List<Element> elements, String... children) {
        return elements.stream()
                .map(element -> Arrays.stream(children)
                        .map(child -> text(element, child))
                        .toList());
    }

    private void table(List<String> header, Stream<List<String>> rows) {
        String body = rows.map(ComponentsPage::line).collect(Collectors.joining());
        if (!body.isEmpty()) {
            page.append('\n')
                    .append(line(header))
                    .append("|---".repeat(header.size()))
                    .append("|\n")
                    .append(body);
        }
    }

    private static String line(List<String> cells) {
        return cells.stream().map(cell -> cell.replace("|", "\\|")).collect(Collectors.joining(" | ", "| ", " |\n"));
    }

    private static String simpleName(Element extension) {
        return text(extension, "name").replaceFirst(".*\\.", "");
    }

    private static String text(Element parent, String child) {
        return all(parent, child).stream()
                .findFirst()
                .map(element -> element.getTextContent().strip().replaceAll("\\s+", " "))
                .orElse("");
    }

    /** The elements at the end of a path of child names. */
    private static List<Element> all(Element parent, String... path) {
        List<Element> found = List.of(parent);
        for (String name : path) {
            found = found.stream()
                    .flatMap(ComponentsPage::children)
                    .filter(child -> child.getTagName().equals(name))
                    .toList();
        }
        return found;
    }

    private static Stream<Element> children(Element parent) {
        NodeList nodes = parent.getChildNodes();
        return IntStream.range(0, nodes.getLength())
                .mapToObj(nodes::item)
                .filter(Element.class::isInstance)
                .map(Element.class::cast);
    }
}
