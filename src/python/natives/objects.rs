//! Classes, attributes, modules and generators.

use std::rc::Rc;

use super::{Native, none};
use crate::python::code::{Author, Instruction, VariableSlot};
use crate::python::heap::Handle;
use crate::python::keys::{hash, identity};
use crate::python::modules::nearest;
use crate::python::value::{Closure, Core, Object};
use crate::python::{Machine, Outcome, Value, fail};

pub static NATIVES: &[Native] = &[
    Native("type._make", 1..=3, |m, [value, bases, members, ..]| match members.bound() {
        Some(members) => {
            m.builtin("_new_type").and_then(|make| m.call(make, &[value, bases, members]))
        }
        None if bases.bound().is_some() => fail!(TypeError, "type() takes 1 or 3 arguments"),
        None => Ok(posed_class(m, value).unwrap_or(m.class_of(value).into())),
    }),
    Native("super._make", 2..=2, |m, [class, receiver, ..]| {
        let class = m.as_class(class)?;
        Ok(m.heap.add(Object::Super { class, receiver }).into())
    }),
    Native("object.__new__", 1..=6, |m, [class, ..]| {
        m.as_class(class).map(|class| m.new_instance(class, Value::Unbound))
    }),
    Native("object.__init__", 1..=1, |_, _| Ok(Value::None)),
    Native("object.__setattr__", 3..=3, |m, [owner, name, value, ..]| {
        let name = m.symbol_of(name)?;
        m.at_once(|m| {
            m.stack.push(Value::None);
            m.store_plainly(owner, name, value)
        })
    }),
    Native("_wrap", 2..=2, |m, [class, base, ..]| {
        m.as_class(class).map(|class| m.new_instance(class, m.unwrapped(base)))
    }),
    Native("_set_class", 2..=2, |m, [value, class, ..]| {
        let class = m.as_class(class)?;
        match m.heap.get_mut(value) {
            Some(Object::Instance(instance)) => instance.class = class,
            _ => fail!(TypeError, "a {} cannot change its class", m.type_name(value)),
        }
        Ok(Value::None)
    }),
    Native("_unwrap", 1..=1, |m, [value, ..]| {
        Ok(if m.foreign(value).is_some() { value } else { m.unwrapped(value) })
    }),
    Native("isinstance", 2..=2, |m, [value, class, ..]| {
        is_instance(m, value, class).map(Value::Bool)
    }),
    Native("id", 1..=1, |_, [value, ..]| Ok(Value::Int(identity(value)))),
    Native("hash", 1..=1, |m, [value, ..]| match m.overriding(value, "__hash__") {
        Some(method) => m.call(method, &[value]),
        None => m.key(value).map(|key| {
            Value::Int(hash(&key).unwrap_or_else(|| {
                std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, &key)
            }) as i64)
        }),
    }),
    Native("_get_attribute", 2..=2, |m, [owner, name, ..]| {
        m.symbol_of(name).and_then(|name| m.attribute_named(owner, name))
    }),
    Native("_special", 2..=2, |m, [value, name, ..]| {
        Ok(m.known_symbol_of(name)?.and_then(|name| m.special(value, name)).unwrap_or(Value::None))
    }),
    Native("_own_attribute", 2..=3, |m, [owner, name, otherwise, ..]| {
        Ok(m.known_symbol_of(name)?
            .and_then(|name| m.own_attribute(owner, name))
            .unwrap_or(otherwise))
    }),
    Native("_set_own_attribute", 2..=3, |m, [owner, name, value, ..]| {
        let name = m.symbol_of(name)?;
        m.set_own_attribute(owner, name, value).map(none)
    }),
    Native("_own_names", 1..=1, |m, [owner, ..]| {
        let bound =
            m.table(owner).into_iter().flatten().filter(|(_, value)| value.bound().is_some());
        let names = bound.map(|(&name, _)| name.into()).collect();
        Ok(m.new_list(names))
    }),
    Native("_own_instances", 2..=2, |m, [owner, class, ..]| {
        let attributes = m.table(owner).into_iter().flatten();
        let found = attributes.filter(|&(_, &value)| m.is_instance(value, class));
        let pairs: Vec<_> = found.map(|(&name, &value)| vec![name.into(), value]).collect();
        let pairs = pairs.into_iter().map(|pair| m.new_tuple(pair)).collect();
        Ok(m.new_list(pairs))
    }),
    Native("_name_of", 1..=1, |m, [value, ..]| match (value, m.heap.get(value)) {
        (Value::Native(native), _) => {
            Ok(m.new_text(native.0.rsplit('.').next().unwrap_or_default().trim_start_matches('_')))
        }
        (_, Some(Object::Function(function))) => Ok(function.name.into()),
        (_, Some(Object::Class(class))) => Ok(class.name.into()),
        (_, Some(Object::Module(module))) => Ok(module.name.into()),
        _ => fail!(AttributeError, "'{}' object has no attribute '__name__'", m.type_name(value)),
    }),
    Native("_rename", 2..=2, |m, [value, name, ..]| {
        let name = m.heap.symbol(&m.text_of(name)?);
        match m.heap.get_mut(value) {
            Some(Object::Function(function)) => Rc::make_mut(function).name = name,
            Some(Object::Class(class)) if value.given().is_some_and(|_| class.order.len() > 1) => {
                Rc::make_mut(class).name = name
            }
            _ => fail!(TypeError, "this cannot be renamed"),
        }
        Ok(value)
    }),
    Native("_parts", 1..=1, |m, [value, ..]| {
        let parts = match m.heap.get(value) {
            Some(Object::Class(class)) => class.order.iter().map(|&class| class.into()).collect(),
            Some(Object::Function(function)) => {
                let code = &function.code;
                vec![
                    code.docstring,
                    code.qualified_name.into(),
                    (code.author == Author::User).into(),
                ]
            }
            Some(Object::Method(parts)) => parts.to_vec(),
            Some(Object::Slice(parts)) => parts.to_vec(),
            Some(Object::Range(parts)) => parts.map(Value::Int).to_vec(),
            _ => fail!(TypeError, "a {} has no parts", m.type_name(value)),
        };
        Ok(m.new_tuple(parts))
    }),
    Native("_parameters", 1..=1, |m, [callee, ..]| {
        let code = innermost(m, callee).map(|function| &function.code);
        let names = code
            .iter()
            .flat_map(|code| &code.locals[..code.parameters.len()])
            .map(|&name| name.into())
            .collect();
        Ok(m.new_list(names))
    }),
    Native("_outer_values", 1..=1, |m, [callee, ..]| {
        let values = innermost(m, callee).map_or(vec![], |function| outer_values(m, function));
        Ok(m.new_list(values))
    }),
    Native("_is_users", 1..=1, |m, [class, ..]| {
        Ok(m.heap.class(m.as_class(class)?).is_users.into())
    }),
    Native("_new_class", 2..=2, |m, [body, bases, ..]| new_class(m, body, bases)),
    Native("_new_users_class", 2..=2, |m, [name, bases, ..]| {
        let (name, bases) = (m.heap.symbol(&m.text_of(name)?), classes(m, bases)?);
        m.new_class(name, &bases, true).map(Value::Object)
    }),
    // `classes.py` later replaces this with a version that knows keywords and hooks.
    Native("_build_class", 1..=2, |m, [body, base, ..]| {
        let bases = m.new_tuple(base.bound().into_iter().collect());
        let class = new_class(m, body, bases)?;
        m.call(body, &[class]).map(|_| class)
    }),
    Native("_import", 1..=2, |m, [module, member, ..]| import(m, &m.text_of(module)?, member)),
    Native("_aside", 1..=1, |m, [name, ..]| {
        m.import(&format!("{}.{}", m.catalog.asides, m.text_of(name)?))
    }),
    Native("_submodule", 1..=1, |m, [path, ..]| {
        Ok(m.module_named(&m.text_of(path)?, true)?.map_or(Value::None, Value::Object))
    }),
    Native("_nearest", 2..=2, |m, [name, owner, ..]| {
        m.spend(10_000)?;
        let near = nearest(&m.text_of(name)?, m.public_names(owner).into_iter()).map(String::from);
        Ok(near.map_or(Value::None, |near| m.new_text(&near)))
    }),
    Native("_really_has", 2..=2, |m, [owner, name, ..]| {
        let (owner, name) = (m.text_of(owner)?, m.text_of(name)?);
        m.spend(2000)?;
        let mut lines = m.catalog.real_names.lines().map(|line| line.split(' '));
        let names = lines.find_map(|mut words| (words.next() == Some(&owner)).then_some(words));
        Ok(names.map_or(Value::None, |mut names| names.any(|own| *own == *name).into()))
    }),
    Native("_place", 0..=0, |m, _| Ok(m.user_spans().next().unwrap_or_default().from.into())),
    Native("_refuse", 1..=1, |m, [reason, ..]| fail!(as Unmodelled, "{:.400}", m.text_of(reason)?)),
    Native("_work", 0..=0, |m, _| Ok(Value::Int(m.heap.work as i64))),
    Native("_next", 2..=2, |m, [iterator, end, ..]| Ok(m.next(iterator)?.unwrap_or(end))),
    Native("_send", 3..=3, |m, [generator, sent, end, ..]| {
        Ok(m.at_once(|m| m.resume_generator(generator, sent))?.bound().unwrap_or(end))
    }),
    Native("_throw", 3..=3, |m, [generator, exception, end, ..]| {
        Ok(m.throw_into(generator, exception)?.bound().unwrap_or(end))
    }),
];

/// A library's class may say with `_poses_as` that in the real library its objects are of another.
fn posed_class(m: &Machine, value: Value) -> Option<Value> {
    m.special(value, "_poses_as")
}

fn is_instance(m: &mut Machine, value: Value, class: Value) -> Outcome<bool> {
    // NumPy's float64 is a float too, though here it does not extend that class.
    if class.is(Core::Float.handle().into())
        && let Some(test) = m.overriding(value, "_is_float")
    {
        return m.call(test, &[value]).and_then(|result| m.truth(result));
    }
    match m.heap.get(class) {
        Some(Object::Class(_)) => {
            Ok(m.is_instance(value, class)
                || posed_class(m, value).is_some_and(|own| own.is(class)))
        }
        Some(Object::Tuple(classes)) => {
            let count = classes.len();
            m.descend(1, |m| {
                (0..count).try_fold(false, |so_far, i| {
                    let own = m.sequence(class).unwrap_or_default()[i];
                    Ok(so_far || is_instance(m, value, own)?)
                })
            })
        }
        _ => match m.special(class, "__instancecheck__") {
            Some(test) => m.call(test, &[class, value]).and_then(|result| m.truth(result)),
            None => {
                fail!(TypeError, "isinstance() arg 2 must be a type, a tuple of types, or a union")
            }
        },
    }
}

/// The function within any wrappers.
fn innermost(m: &Machine, callee: Value) -> Option<&Closure> {
    let layers =
        std::iter::successors(Some(callee), |&outer| m.own_attribute(outer, "__wrapped__"));
    if let Object::Function(function) = m.heap.get(layers.take(32).last()?)? {
        Some(function)
    } else {
        None
    }
}

/// What the globals and the cells that a function reads hold now.
fn outer_values(m: &Machine, Closure { code, cells, .. }: &Closure) -> Vec<Value> {
    let global = |instruction: &Instruction| match *instruction {
        Instruction::Load(VariableSlot::Global(slot)) => {
            Some(m.heap.module(code.module).variables[slot as usize])
        }
        _ => None,
    };
    let cell =
        |&cell| if let Some(&Object::Cell(value)) = m.heap.get(cell) { Some(value) } else { None };
    let values = code.instructions.iter().filter_map(global).chain(cells.iter().filter_map(cell));
    values.map(|value| value.bound().unwrap_or(Value::None)).collect()
}

fn classes(m: &mut Machine, given: Value) -> Outcome<Vec<Handle>> {
    m.items(given)?.into_iter().map(|class| m.as_class(class)).collect()
}

/// Makes a class, named after the function that is its body.
fn new_class(m: &mut Machine, body: Value, bases: Value) -> Outcome {
    let Some(Object::Function(function)) = m.heap.get(body) else {
        fail!(TypeError, "a class needs a body")
    };
    let (name, is_users, docstring) =
        (function.name, function.code.author == Author::User, function.code.docstring);
    let bases = classes(m, bases)?;
    let (class, key) = (m.new_class(name, &bases, is_users)?.into(), m.heap.symbol("__doc__"));
    m.set_own_attribute(class, key, docstring).map(|()| class)
}

/// A module that is not known is no error until it is used.
fn import(m: &mut Machine, path: &str, member: Value) -> Outcome {
    let is_for_user = m.author() == Author::User;
    // One file can serve two libraries, since `.arrays` is relative to the library that loaded it.
    let own =
        m.frames.last().map_or("", |frame| m.heap.name(m.heap.module(frame.code.module).name));
    let folder =
        own.rsplit_once('.').filter(|_| path.starts_with('.')).map_or("", |(folder, _)| folder);
    let path = &format!("{folder}{}", path.trim_end_matches('.'));
    let member = member.bound().map(|member| m.text_of(member)).transpose()?;
    let whole = member.iter().fold(path.to_string(), |path, member| format!("{path}.{member}"));
    if let Some(module) = m.module_named(&whole, is_for_user)? {
        return Ok(module.into());
    }
    match (m.module_named(path, is_for_user)?, member.as_deref()) {
        (Some(module), Some("*")) => {
            let names: Vec<String> =
                m.public_names(module.into()).into_iter().map(String::from).collect();
            names.iter().for_each(|name| {
                let own = m.heap.symbol(name);
                m.set_global(name, m.own_attribute(module.into(), own).unwrap_or(Value::None))
            });
            Ok(Value::None)
        }
        (Some(module), Some(member)) => m.attribute(module.into(), member),
        _ => m.unknown(&whole),
    }
}
