package org.apache.nifi.processors.iceberg.rig;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;
import org.apache.nifi.processors.iceberg.rig.canvas.Await;
import org.apache.nifi.processors.iceberg.rig.canvas.Group;
import org.apache.nifi.processors.iceberg.rig.server.NiFiServer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.openqa.selenium.By;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;

/** NiFi's own pages in Chromium. The screenshots in docs/images are copies of those that this leaves in target. */
@ExtendWith(SharedNiFi.class)
class BrowserIT {
    private static final Path SCREENSHOTS = Path.of("target", "screenshots");

    private ChromeDriver browser;

    @BeforeEach
    void openBrowser() {
        Optional<File> chromium = onPath("chromium", "chromium-browser", "google-chrome");
        Optional<File> driver = onPath("chromedriver");
        boolean found = chromium.isPresent() && driver.isPresent();
        assumeTrue(
                found || Boolean.getBoolean("browser.required"),
                "Skipping the browser test: chromium and chromedriver are not on PATH");
        ChromeOptions options = new ChromeOptions()
                .setBinary(chromium.orElseThrow())
                .addArguments(
                        "--headless",
                        "--window-size=1280,940",
                        "--disable-gpu",
                        "--disable-quic",
                        "--no-first-run",
                        "--disable-sync")
                .addArguments(
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
        if (System.getProperty("user.name").equals("root")) {
            options.addArguments("--no-sandbox");
        }
        browser = new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(driver.orElseThrow())
                        .build(),
                options);
        browser.manage().timeouts().implicitlyWait(Duration.ofMinutes(1));
    }

    private static Optional<File> onPath(String... names) {
        return Arrays.stream(System.getenv("PATH").split(File.pathSeparator))
                .flatMap(folder -> Arrays.stream(names).map(name -> new File(folder, name)))
                .filter(File::canExecute)
                .findFirst();
    }

    @AfterEach
    void closeBrowser() throws IOException {
        if (browser != null) {
            screenshot("last");
            browser.quit();
        }
    }

    @Test
    void findsTheProcessorsInThePaletteAndOpensTheirConfiguration(NiFiServer nifi) throws IOException {
        try (Group group = nifi.canvas().newGroup("Iceberg")) {
            browser.get(nifi.canvasUrl().replaceFirst("/nifi.*", "/nifi/#/process-groups/" + group.id()));
            addGetIcebergFromThePalette();
            openItsConfiguration();
        }
    }

    private void addGetIcebergFromThePalette() throws IOException {
        WebElement canvas = browser.findElement(By.cssSelector("#canvas-container svg"));

        new Actions(browser)
                .clickAndHold(browser.findElement(By.cssSelector(".icon-processor")))
                .moveByOffset(20, 20)
                .moveToElement(canvas)
                .release()
                .perform();
        // A tag, because the rig's own processors have "iceberg" in their names too.
        browser.findElement(By.cssSelector("create-processor input")).sendKeys("lakehouse");
        Await.until(
                "the palette to filter",
                () -> browser.findElements(By.cssSelector("create-processor tbody tr"))
                                .size()
                        == 4);
        assertThat(browser.findElement(By.cssSelector("create-processor tbody")).getText())
                .contains("GetIceberg", "QueryIceberg", "ListIcebergSplits", "FetchIcebergSplit");
        WebElement getIceberg = browser.findElement(By.xpath("//create-processor//tr[contains(., 'GetIceberg')]"));
        getIceberg.click();
        awaitText("create-processor", "Reads an Apache Iceberg table");
        screenshot("palette");

        new Actions(browser).doubleClick(getIceberg).perform();
        Await.until(
                "the palette to close",
                () -> Boolean.TRUE.equals(
                        browser.executeScript("return !document.querySelector('.cdk-overlay-backdrop')")));
    }

    private void openItsConfiguration() throws IOException {
        new Actions(browser)
                .doubleClick(browser.findElement(By.cssSelector("g.processor text.processor-name")))
                .perform();
        browser.findElement(By.xpath("//edit-processor//*[@role='tab'][contains(., 'Properties')]"))
                .click();
        String properties = awaitText("edit-processor", "Catalog Service");

        assertThat(properties)
                .contains("Namespace", "Table Name", "Columns", "Filter", "Read Mode")
                .doesNotContain("Start From", "Key Columns");
        screenshot("configuration");
    }

    private String awaitText(String element, String text) {
        return Await.value(
                text + " to show",
                () -> Optional.of(browser.findElement(By.tagName(element)).getText())
                        .filter(shown -> shown.contains(text)));
    }

    private void screenshot(String name) throws IOException {
        Await.until(
                "the page to come to rest",
                () -> Boolean.TRUE.equals(
                        browser.executeScript(
                                "return document.getAnimations().every(a => a.playState !== 'running' || a.effect.getTiming().iterations === Infinity)")));
        Files.write(
                Files.createDirectories(SCREENSHOTS).resolve(name + ".png"), browser.getScreenshotAs(OutputType.BYTES));
    }
}
