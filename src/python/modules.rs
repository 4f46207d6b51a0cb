//! Modules. Each is made of files that are built in, and is loaded when it is first needed.

use std::rc::Rc;

use itertools::Itertools;

use super::code::{Author, Bytecode};
use super::compiler::{SourceFile, compile};
use super::failure::{Outcome, fail};
use super::heap::{Handle, Heap, Symbol};
use super::natives::{self, Native};
use super::syntax::Passing;
use super::value::{Core, Module, Namespace, Object, Value};
use super::{Machine, parse};

/// What the host adds to Python's own modules.
pub struct Catalog {
    pub files: &'static [File],
    pub packages: &'static [Package],
    /// For a package, the real modules whose definitions it gathers, which code may import instead.
    pub homes: &'static [(&'static str, &'static str)],
    /// For the first part of a name, a module that is loaded with it.
    pub wholes: &'static [(&'static str, &'static str)],
    /// The name by which its files import the functions that are written in Rust, and those.
    pub natives: (&'static str, &'static [&'static [Native]]),
    /// The file whose `begin` and `end` stand around a statement that is forgiven.
    pub asides: &'static str,
    /// A line for each real module or class that is known: its path, and then every name that it has.
    pub real_names: &'static str,
    /// The names that need no import, each with the path that it stands for.
    pub usual: &'static [(&'static str, &'static str)],
}

/// Its path in `src/`, less `.py`, and its text. Only other files can import it.
pub type File = (&'static str, &'static str);

/// A module that users import, and the files whose public definitions make it up.
pub type Package = (&'static str, &'static [&'static str]);

macro_rules! file {
    ($path:literal) => {
        $crate::python::file!($path as $path)
    };
    ($path:literal as $name:literal) => {
        ($name, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/", $path, ".py")))
    };
}
pub(crate) use file;

/// The builtins, in the order in which they load.
const BUILTINS: [File; 8] = [
    file!("python/library/objects"),
    file!("python/library/exceptions"),
    file!("python/library/functions"),
    file!("python/library/containers"),
    file!("python/library/sets"),
    file!("python/library/text"),
    file!("python/library/unknown"),
    file!("python/library/classes"),
];

/// Each is one file.
const STANDARD: [(&str, File); 27] = [
    ("abc", file!("python/library/abc")),
    ("argparse", file!("python/library/argparse")),
    ("bisect", file!("python/library/bisect")),
    ("collections", file!("python/library/collections")),
    ("collections.abc", file!("python/library/protocols")),
    ("contextlib", file!("python/library/contextlib")),
    ("copy", file!("python/library/copy")),
    ("dataclasses", file!("python/library/dataclasses")),
    ("enum", file!("python/library/enum")),
    ("functools", file!("python/library/functools")),
    ("heapq", file!("python/library/heapq")),
    ("inspect", file!("python/library/inspect")),
    ("itertools", file!("python/library/itertools")),
    ("json", file!("python/library/json")),
    ("logging", file!("python/library/logging")),
    ("math", file!("python/library/math")),
    ("numbers", file!("python/library/numbers")),
    ("operator", file!("python/library/operator")),
    ("os", file!("python/library/os")),
    ("random", file!("python/library/random")),
    ("statistics", file!("python/library/statistics")),
    ("string", file!("python/library/string")),
    ("sys", file!("python/library/sys")),
    ("time", file!("python/library/time")),
    ("types", file!("python/library/types")),
    ("typing", file!("python/library/typing")),
    ("warnings", file!("python/library/warnings")),
];

/// A function or a class that code can call, as an editor lists it.
#[derive(serde::Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify), tsify(rename = "KnownCall"))]
pub struct Call {
    pub name: String,
    /// Such as `(input, dim=None, *, dtype=None)`. None for a constant or a property.
    pub signature: Option<String>,
}

impl Heap {
    pub(super) fn new_module(&mut self, name: &str) -> Handle {
        let name = self.symbol(name);
        let variables = Namespace::from_iter([(self.symbol("__name__"), name.into())]);
        self.add_lasting(Object::Module(Module { name, variables, imported: vec![] }.into()))
    }
}

impl Machine {
    pub(super) fn load_builtins(&mut self) -> Outcome<()> {
        let (builtins, machine) = (self.builtins, self.heap.new_module("machine"));
        self.modules.extend([("builtins".into(), builtins), ("python.machine".into(), machine)]);
        for (class, name) in (0..).map(Handle).zip(Core::NAMES) {
            self.define(
                if class.0 < Core::None as u32 { builtins } else { machine },
                name,
                class.into(),
            )?;
        }
        self.define(builtins, "NotImplemented", Value::NotImplemented)?;
        self.define(builtins, "Ellipsis", Value::Ellipsis)?;
        for native in natives::all() {
            match native.0.split_once('.') {
                Some((class, name)) => {
                    let class = Core::NAMES
                        .iter()
                        .position(|&own| own == class)
                        .expect("it is a core class");
                    self.define(Handle(class as u32), name, Value::Native(native))?;
                }
                None => {
                    self.define(builtins, native.0, Value::Native(native))?;
                    self.define(machine, native.0.trim_start_matches('_'), Value::Native(native))?;
                }
            }
        }
        for file in BUILTINS {
            let module = self.load_file(file, Author::Support)?;
            self.export(module, builtins, true);
        }
        Ok(())
    }

    fn define(&mut self, owner: Handle, name: &str, value: Value) -> Outcome<()> {
        let name = self.heap.symbol(name);
        self.set_own_attribute(owner.into(), name, value)
    }

    pub(super) fn builtin(&self, name: &'static str) -> Outcome {
        match self.own_attribute(self.builtins.into(), name) {
            Some(value) => Ok(value),
            None => fail!(as Unmodelled, "the builtin {name} is not loaded yet"),
        }
    }

    fn load_file(&mut self, (path, text): File, author: Author) -> Outcome<Handle> {
        let name = path.replace('/', ".");
        if let Some(&module) = self.modules.get(name.as_str()) {
            return Ok(module);
        }
        let module = self.heap.new_module(&name);
        self.modules.insert(name.into(), module);
        let in_file =
            |error: crate::Error| crate::Error::new(format!("{path}: {}", error.in_code(text)));
        let statements = &parse(text).map_err(in_file)?.statements;
        let code = compile(
            &mut self.heap,
            module,
            &SourceFile { text, statements, author, is_forgiving: false },
        )
        .map_err(in_file)?;
        self.at_once(|machine| {
            machine.open_module(code);
            Ok(())
        })?;
        Ok(module)
    }

    /// Copies what a file defines itself, and gives each function the name that it has there.
    fn export(&mut self, file: Handle, to: Handle, with_private: bool) {
        let Module { variables, imported, .. } = self.heap.module(file).clone();
        for (name, value) in variables
            .into_iter()
            .skip(1)
            .filter(|(name, value)| value.bound().is_some() && !imported.contains(name))
        {
            let text = self.heap.name(name);
            if with_private || !text.starts_with('_') || text.ends_with("__") {
                if let Some(Object::Function(function)) = self.heap.get_mut(value)
                    && !function.code.is_top_level
                    && function.name == function.code.name
                {
                    Rc::make_mut(function).name = name;
                }
                self.heap.module_mut(to).variables.insert(name, value);
            }
        }
    }

    /// The module with this name, if there is one. Files and natives are not for users.
    pub(super) fn module_named(
        &mut self,
        name: &str,
        is_for_user: bool,
    ) -> Outcome<Option<Handle>> {
        let catalog = self.catalog;
        let is_home = |(package, homes): &&(&str, &str)| {
            let inner = name.strip_prefix(package).and_then(|rest| rest.strip_prefix('.'));
            homes.split_whitespace().any(|home| Some(home) == inner)
        };
        if let Some((package, _)) = catalog.homes.iter().find(is_home) {
            return self.home(name, package);
        }
        let (standard, package) = (
            STANDARD.iter().find(|own| own.0 == name),
            catalog.packages.iter().find(|own| own.0 == name),
        );
        if is_for_user && standard.is_none() && package.is_none() && name != "builtins" {
            return Ok(None);
        }
        if let Some(&module) = self.modules.get(name) {
            return Ok(Some(module));
        }
        let file_at = |path: &str| catalog.files.iter().find(|file| file.0 == path).copied();
        if let Some(file) = file_at(&name.replace('.', "/")) {
            let has_calls = catalog.packages.iter().any(|(_, files)| files.contains(&file.0));
            return self
                .load_file(file, if has_calls { Author::Calls } else { Author::Support })
                .map(Some);
        }
        if standard.is_none() && package.is_none() && name != catalog.natives.0 {
            return Ok(None);
        }
        let module = self.heap.new_module(name);
        self.modules.insert(name.into(), module);
        for native in
            catalog.natives.1.iter().copied().flatten().filter(|_| name == catalog.natives.0)
        {
            self.define(module, native.0, Value::Native(native))?;
        }
        // A library's tensors get their methods from all its files, so any part of it needs the whole.
        for (_, whole) in
            catalog.wholes.iter().filter(|(part, _)| name.split('.').next() == Some(part))
        {
            self.module_named(whole, false)?;
        }
        let files = package
            .iter()
            .flat_map(|(_, paths)| *paths)
            .map(|path| (file_at(path).expect("a package lists files"), Author::Calls));
        for (file, author) in files.chain(standard.map(|&(_, file)| (file, Author::Support))) {
            let file = self.load_file(file, author)?;
            self.export(file, module, false);
        }
        Ok(Some(module))
    }

    /// It has a package's definitions under a name of its own, since the real one has others too.
    fn home(&mut self, name: &str, package: &str) -> Outcome<Option<Handle>> {
        if !self.modules.contains_key(name)
            && let Some(package) = self.module_named(package, false)?
        {
            let module = self.heap.new_module(name);
            self.modules.insert(name.into(), module);
            let definitions = self.heap.module(package).variables.clone().into_iter().skip(1);
            self.heap.module_mut(module).variables.extend(definitions);
        }
        Ok(self.modules.get(name).copied())
    }

    /// A module or something in one, by a path such as `jax.numpy.sum`, as a file would import it.
    pub fn import(&mut self, path: &str) -> Outcome {
        if let Some(module) = self.module_named(path, false)? {
            return Ok(module.into());
        }
        let (module, name) = path.rsplit_once('.').unwrap_or_default();
        match self.module_named(module, false)? {
            Some(module) => self.attribute(module.into(), name),
            None => self.unknown(path),
        }
    }

    /// What stands for something that Tilescope does not have. It is refused once it is used.
    pub(super) fn unknown(&mut self, path: &str) -> Outcome {
        let (class, path) = (self.builtin("_Unknown")?, self.new_text(path));
        self.call(class, &[path])
    }

    /// The modules that have been loaded, by their names.
    pub fn loaded(&self) -> impl ExactSizeIterator<Item = &str> {
        self.modules.keys().map(|name| &**name)
    }

    /// The builtin that has the name of a module's variable.
    pub(super) fn builtin_for(&self, module: Handle, slot: u32) -> Option<Value> {
        let (name, _) = self.heap.module(module).variables.get_index(slot as usize)?;
        let value = *self.heap.module(self.builtins).variables.get(name)?;
        (self.heap.name(*name).as_bytes().first() != Some(&b'_')).then_some(value)
    }

    /// A name that neither the module nor the builtins have, which may be one that needs no import.
    pub(super) fn beyond_globals(&mut self, name: Symbol, code: &Bytecode) -> Outcome {
        let (text, is_users) = (self.heap.name(name), code.author == Author::User);
        if let Some((_, path)) =
            self.catalog.usual.iter().find(|(usual, _)| is_users && *usual == text)
        {
            return self.import(path);
        }
        let known = [code.module, self.builtins].map(|module| self.public_names(module.into()));
        let hint = nearest(text, known.into_iter().flatten())
            .map(|near| format!(". Did you mean {near}?"));
        fail!(NameError, "name '{text:.40}' is not defined{}", hint.unwrap_or_default())
    }

    /// A class has those of its ancestors too.
    pub(super) fn public_names(&self, owner: Value) -> Vec<&str> {
        let holders = match self.heap.get(owner) {
            Some(Object::Class(class)) => class.order.iter().map(|&class| class.into()).collect(),
            _ => vec![owner],
        };
        let bound = holders
            .into_iter()
            .filter_map(|holder| self.table(holder))
            .flatten()
            .filter(|(_, value)| value.bound().is_some());
        bound
            .map(|(&name, _)| self.heap.name(name))
            .filter(|name| !name.starts_with('_'))
            .unique()
            .collect()
    }

    /// What a module or a class has, by its path. It is empty if the path is not known.
    pub fn members(&mut self, path: &str) -> Outcome<Vec<Call>> {
        let owner = self.import(path)?;
        let class = self.as_class(owner).ok();
        let member = |name: &str| {
            let value = self.heap.known_symbol(name).and_then(|name| {
                class.map_or(self.own_attribute(owner, name), |class| self.inherited(class, name))
            });
            Call {
                name: name.into(),
                signature: value.and_then(|value| self.signature(value, class.is_some())),
            }
        };
        let inner =
            self.catalog.packages.iter().filter_map(|(name, _)| {
                name.strip_prefix(path)?.strip_prefix('.')?.split('.').next()
            });
        Ok(self.public_names(owner).into_iter().chain(inner).unique().map(member).collect())
    }

    fn signature(&self, callee: Value, has_self: bool) -> Option<String> {
        let code = match self.heap.get(callee)? {
            Object::Function(function) => match self.own_attribute(callee, "__wrapped__") {
                Some(inner) => return self.signature(inner, has_self),
                None => &function.code,
            },
            Object::Class(_) => {
                let class = self.as_class(callee).ok()?;
                let own = ["__init__", "__new__"]
                    .into_iter()
                    .find_map(|name| self.signature(self.inherited(class, name)?, true));
                return own.or(Some("()".into()));
            }
            _ => return None,
        };
        let (mut parts, mut before) = (vec![], Passing::Either);
        for (parameter, &name) in code.parameters.iter().zip(&code.locals).skip(has_self.into()) {
            if before == Passing::ByPosition && parameter.passing != before {
                parts.push("/".into());
            }
            if parameter.passing == Passing::ByKeyword
                && matches!(before, Passing::ByPosition | Passing::Either)
            {
                parts.push("*".into());
            }
            let stars = match parameter.passing {
                Passing::OtherPositions => "*",
                Passing::OtherKeywords => "**",
                Passing::ByPosition | Passing::Either | Passing::ByKeyword => "",
            };
            let default = parameter.default.as_ref().map(|default| format!("={default}"));
            parts.push(format!("{stars}{}{}", self.heap.name(name), default.unwrap_or_default()));
            before = parameter.passing;
        }
        parts.extend((before == Passing::ByPosition).then(|| "/".into()));
        Some(format!("({})", parts.join(", ")))
    }
}

/// The candidate that is most like a name, unless none is much like it.
pub fn nearest<'a>(name: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let plain = |text: &str| text.chars().take(64).collect::<String>().to_lowercase();
    let scored = candidates
        .take(2000)
        .map(|candidate| (strsim::jaro_winkler(&plain(name), &plain(candidate)), candidate));
    // Among so many names, a faint likeness is chance.
    scored
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .filter(|&(likeness, _)| likeness > 0.85)
        .map(|(_, candidate)| candidate)
}
